#include "import/import.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/symbols/debug_servers.h"
#include "import/common/named_frames.h"
#include "import/importers.h"
#include "import/perf/native_code.h"

#include <sys/stat.h>

/* A file to import, with the importer that recognised it. */
struct input_file {
    struct input *input;
    const struct importer *importer;
    bool was_found;
};

typedef VECTOR(struct input_file) input_file_list;

static void input_file_list_free(input_file_list *files)
{
    vector_each (file, files)
        input_free(file->input);
    vector_free(files);
}

static bool has_file(const input_file_list *files, const char *path)
{
    struct stat wanted, known;
    vector_each (file, files)
        if (file->input->path ? !stat(path, &wanted) && !stat(file->input->path, &known) &&
                                    wanted.st_dev == known.st_dev && wanted.st_ino == known.st_ino
                              : text_equal(path, "-"))
            return true;
    return false;
}

static struct error *add_file(input_file_list *files, const char *path)
{
    AUTO_POINTER(input_free) struct input *input = NULL;
    const struct importer *importer;
    TRY(input_open(path, &input));
    TRY(importers_find(input, &importer));
    vector_push(files, {.input = TAKE(input), .importer = importer});
    return NULL;
}

static void explain_gaps(struct import *import, const struct input_file *file)
{
    const struct input *input = file->input;
    if (input->skipped_lines)
        import_diagnose(import, DIAGNOSTIC_SKIPPED_INPUT,
                        "%s line%s of %s could not be read as %s and %s skipped; the first is line %s. Warnings and a "
                        "program's own output do no harm there; if it is data, write the file again.",
                        text_count(input->skipped_lines).text, plural(input->skipped_lines), input->name,
                        file->importer->name, input->skipped_lines == 1 ? "was" : "were",
                        text_count(input->first_skipped_line).text);
    if (input->is_cut)
        import_diagnose(import, DIAGNOSTIC_TRUNCATED,
                        "The gzip data of %s is cut off. hotasm used what is there; copy the file again for the rest.",
                        input->name);
    else if (input->line_is_unfinished && !input->ends_whole)
        import_diagnose(import, DIAGNOSTIC_TRUNCATED,
                        "The last line of %s, line %s, has no line end, so the file may have been cut off there. "
                        "hotasm used all that it could read.",
                        input->name, text_count(input->line).text);
}

static struct error *check_overlap(struct import *import, const struct input *input)
{
    const char *other = sample_overlap_find(&import->overlap);
    if (other)
        return error_new("it holds the same samples as %s, so they would count twice; import only one of the two",
                         other);
    if ((other = sample_overlap_suspect(&import->overlap)))
        import_diagnose(import, DIAGNOSTIC_REPEATED_INPUT,
                        "%s has exactly as many samples as %s, and there are no times to tell them apart. If they are "
                        "one capture, its samples count twice: import only one of the two.",
                        input->name, other);
    return NULL;
}

static struct error *read_file(struct import *import, const struct input_file *file)
{
    sample_overlap_begin_file(&import->overlap, file->input->name);
    struct error *error = file->importer->read(import, file->input);
    error = error_first(TAKE(file->input->failure), error);
    error = error ? error : check_overlap(import, file->input);
    if (!error)
        explain_gaps(import, file);
    return error_context(error, "cannot import %s", file->input->name);
}

/* The user did not ask for a file that was found, so what is wrong with it spoils nothing else. */
static void warn_of_unused_file(struct import *import, struct error *error)
{
    if (error)
        import_diagnose(import, DIAGNOSTIC_UNKNOWN_CODE, "A description of generated code was found and not used: %s.",
                        error->message);
    error_free(error);
}

static void add_found_files(struct import *import, input_file_list *files)
{
    vector_each (found, &import->found_files) {
        if (has_file(files, found->path))
            continue;
        struct error *error = add_file(files, found->path);
        if (!error) {
            vector_last(files)->was_found = true;
            vector_last(files)->input->pid = found->pid;
        }
        warn_of_unused_file(import, error);
    }
}

static struct error *read_files(struct import *import, input_file_list *files)
{
    for (enum import_stage stage = 0; stage < STAGE_COUNT; stage++) {
        vector_each (file, files) {
            struct error *error = file->importer->stage == stage ? read_file(import, file) : NULL;
            if (error && !file->was_found)
                return error;
            warn_of_unused_file(import, error);
        }
        if (stage == STAGE_SAMPLES)
            add_found_files(import, files);
    }
    return NULL;
}

static struct error *finish(struct import *import, const input_file_list *files)
{
    named_frames_finish(import);
    native_code_finish(import->native_code);
    AUTO(buffer_free) struct buffer names = {0};
    bool has_skipped_lines = false;
    vector_each (file, files) {
        has_skipped_lines |= file->input->skipped_lines > 0;
        if (!file->was_found)
            buffer_printf(&names, "%s%s", names.size ? " and " : "",
                          file->input->path ? path_base(file->input->path) : file->input->name);
    }
    import_set_command(import, buffer_text(&names));
    writer_add_property(import->writer, "hotasm", HOTASM_VERSION);
    writer_add_property(import->writer, "sampler", "import");
    if (!writer_sample_count(import->writer) && import->code_count)
        writer_add_diagnostic(import->writer, DIAGNOSTIC_NO_SAMPLES,
                              "The imported files hold %s piece%s of code and no samples. Read them with --method "
                              "GLOB, or import them together with the samples of the same run.",
                              text_count(import->code_count).text, plural(import->code_count));
    else if (!writer_sample_count(import->writer))
        import_diagnose(
            import, DIAGNOSTIC_NO_SAMPLES, "There are no samples and no code in %s. %s", buffer_text(&names),
            has_skipped_lines ? "Check the lines that were skipped, which may be in a form that is not read."
                              : "Check that the tool that wrote it ran while the program did, and that its "
                                "event occurs there.");
    writer_add(import->writer, &(struct record){.type = RECORD_START, .start = {.time = import->first_time}});
    return writer_finish(import->writer, import->last_time);
}

static void name_native_address(const struct import *import, uint32_t pid, uint64_t address, struct buffer *out)
{
    if (import->native_code)
        code_map_name(capture_process_code(import->native_code->capture, pid), address, out);
}

struct error *import_files(const struct import_options *options, int fd, struct import_result *result)
{
    AUTO(input_file_list_free) input_file_list files = {0};
    AUTO_POINTER(debug_servers_free) struct debug_servers *servers = NULL;
    if (options->uses_debuginfod)
        TRY(debug_servers_new(&servers));
    AUTO(import_free)
    struct import import = {.options = options, .debug_servers = servers, .name_native_address = name_native_address};
    for (const char *const *path = options->paths; *path; path++) {
        if (has_file(&files, *path))
            return error_new("\"%s\" is given twice; name each file once", *path);
        TRY(add_file(&files, *path));
        import.has_code_files |= vector_last(&files)->importer->stage != STAGE_SAMPLES;
    }
    AUTO_POINTER(writer_free) struct writer *writer = import.writer = writer_new(fd, options->output, 1);
    struct error *error = read_files(&import, &files);
    error = error ? error : finish(&import, &files);
    named_frames_free(import.named_frames);
    native_code_free(import.native_code);
    *result = (struct import_result){.samples = writer_sample_count(writer), .codes = import.code_count};
    return error;
}
