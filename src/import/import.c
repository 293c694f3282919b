#include "import/import.h"

#include "base/file.h"
#include "base/text.h"
#include "import/common/named_frames.h"
#include "import/importer.h"
#include "import/perf/native_code.h"

#include <sys/stat.h>

struct source {
    struct input *input;
    const struct importer *importer;
    bool was_found;
};

typedef VECTOR(struct source) source_list;

static void source_list_free(source_list *sources)
{
    vector_each (source, sources)
        input_free(source->input);
    vector_free(sources);
}

static bool has_file(const source_list *sources, const char *path)
{
    struct stat wanted, known;
    vector_each (source, sources)
        if (source->input->path ? !stat(path, &wanted) && !stat(source->input->path, &known) &&
                                      wanted.st_dev == known.st_dev && wanted.st_ino == known.st_ino
                                : text_equal(path, "-"))
            return true;
    return false;
}

static struct error *add_source(source_list *sources, const char *path)
{
    AUTO_POINTER(input_free) struct input *input = NULL;
    const struct importer *importer;
    TRY(input_open(path, &input));
    TRY(importer_find(input, &importer));
    vector_push(sources, {TAKE(input), importer});
    return NULL;
}

static void explain_gaps(struct import *import, const struct source *source)
{
    const struct input *input = source->input;
    if (input->skipped_lines)
        import_diagnose(import, "skipped-input",
                        "%s line%s of %s could not be read as %s and %s skipped; the first is line %s. Warnings and a "
                        "program's own output do no harm there; if it is data, write the file again.",
                        text_count(input->skipped_lines).text, plural(input->skipped_lines), input->name,
                        source->importer->name, input->skipped_lines == 1 ? "was" : "were",
                        text_count(input->first_skipped_line).text);
    if (input->is_cut)
        import_diagnose(import, "truncated",
                        "The gzip data of %s is cut off. hotasm used what is there; copy the file again for the rest.",
                        input->name);
    else if (input->line_is_unfinished)
        import_diagnose(import, "truncated",
                        "The last line of %s, line %s, has no line end, so the file may have been cut off there. "
                        "hotasm used all that it could read.",
                        input->name, text_count(input->line).text);
}

static struct error *read_source(struct import *import, const struct source *source)
{
    struct error *error = source->importer->read(import, source->input);
    error = error_first(TAKE(source->input->failure), error);
    if (!error)
        explain_gaps(import, source);
    return error_context(error, "cannot import %s", source->input->name);
}

/* The user did not ask for a file that was found, so what is wrong with it spoils nothing else. */
static void pass_over(struct import *import, struct error *error)
{
    if (error)
        import_diagnose(import, "unknown-code", "A description of generated code was found and not used: %s.",
                        error->message);
    error_free(error);
}

static void add_found_files(struct import *import, source_list *sources)
{
    vector_each (found, &import->found_files) {
        if (has_file(sources, found->path))
            continue;
        struct error *error = add_source(sources, found->path);
        if (!error) {
            vector_last(sources)->was_found = true;
            vector_last(sources)->input->pid = found->pid;
        }
        pass_over(import, error);
    }
}

static struct error *read_sources(struct import *import, source_list *sources)
{
    for (enum import_stage stage = 0; stage < STAGE_COUNT; stage++) {
        vector_each (source, sources) {
            struct error *error = source->importer->stage == stage ? read_source(import, source) : NULL;
            if (error && !source->was_found)
                return error;
            pass_over(import, error);
        }
        if (stage == STAGE_SAMPLES)
            add_found_files(import, sources);
    }
    return NULL;
}

static struct error *finish(struct import *import, const source_list *sources)
{
    named_frames_finish(import);
    native_code_finish(import->native_code);
    AUTO(buffer_free) struct buffer names = {0};
    vector_each (source, sources)
        if (!source->was_found)
            buffer_printf(&names, "%s%s", names.size ? " and " : "",
                          source->input->path ? path_base(source->input->path) : source->input->name);
    import_set_command(import, buffer_text(&names));
    writer_add_property(import->writer, "hotasm", HOTASM_VERSION);
    writer_add_property(import->writer, "sampler", "import");
    if (!writer_sample_count(import->writer) && import->code_count)
        writer_add_diagnostic(import->writer, "no-samples",
                              "The imported files hold %s piece%s of code and no samples. Read them with --method "
                              "GLOB, or import them together with the samples of the same run.",
                              text_count(import->code_count).text, plural(import->code_count));
    else if (!writer_sample_count(import->writer))
        import_diagnose(import, "no-samples",
                        "There are no samples and no code in %s. Check that the tool that wrote it ran while the "
                        "program did.",
                        buffer_text(&names));
    writer_add(import->writer, &(struct record){RECORD_START, .start = {import->first_time}});
    return writer_finish(import->writer, import->last_time);
}

struct error *import_files(const struct import_options *options, int fd, struct import_result *result)
{
    AUTO(source_list_free) source_list sources = {0};
    AUTO(import_free) struct import import = {options};
    for (const char *const *path = options->paths; *path; path++) {
        if (has_file(&sources, *path))
            return error_new("\"%s\" is given twice; name each file once", *path);
        TRY(add_source(&sources, *path));
        import.has_code_files |= vector_last(&sources)->importer->stage != STAGE_SAMPLES;
    }
    AUTO_POINTER(writer_free) struct writer *writer = import.writer = writer_new(fd, options->output, 1);
    struct error *error = read_sources(&import, &sources);
    error = error ? error : finish(&import, &sources);
    named_frames_free(import.named_frames);
    native_code_free(import.native_code);
    *result = (struct import_result){writer_sample_count(writer), import.code_count};
    return error;
}
