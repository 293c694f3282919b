#include "import/perf/native_code.h"

#include "base/file.h"
#include "base/text.h"
#include "formats/jitdump.h"
#include "import/common/code_file.h"
#include "recording/code_producer.h"

#include <sys/resource.h>

enum { JITDUMP_FOUND = 1, JITDUMP_LOST };

static struct error *open_binary(void *context, const struct mapping_event *mapping, const char *path,
                                 struct native_file **file)
{
    struct native_code *native = context;
    struct import *import = native->run.import;
    TRY(recorded_open_binary(&native->run, mapping, path, file));
    const struct isa *isa = *file ? (*file)->isa : NULL;
    /* An old pipe does not name its architecture. */
    if (isa && !import->architecture)
        error_free(import_set_architecture(import, isa->name));
    if (isa && isa != isa_find(import->architecture)) {
        native_file_free(TAKE(*file));
        return error_new("the file of that name is for %s, and the samples are from %s", isa->name,
                         import->architecture);
    }
    native->unverified_count += *file && *path == '/' && !mapping->build_id.size && import->options->symfs;
    return NULL;
}

static void store_code_outside_files(void *context, const struct sample *sample, bool is_caller)
{
    struct native_code *native = context;
    if (sample->mode == MODE_KERNEL)
        recorded_kernel_store_function(native->kernel, &native->run, sample->address);
    else if (sample->mode == MODE_USER)
        import_add_fileless_address(native->run.import, sample->pid, sample->address, !is_caller);
}

struct native_code *native_code_begin(struct recorded_run run)
{
    struct native_code *native = run.import->native_code;
    if (!native) {
        /* Each mapped file stays open, and a whole machine maps thousands. */
        struct rlimit limit;
        if (!getrlimit(RLIMIT_NOFILE, &limit))
            setrlimit(RLIMIT_NOFILE, &(struct rlimit){.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max});
        native = run.import->native_code = memory_zeroed(1, sizeof *native);
        native->kernel = recorded_kernel_new();
        native->capture = capture_new_for_past(run.import->writer,
                                               (struct past_run){.finder = {.context = native, .open = open_binary},
                                                                 .root = run.import->options->symfs,
                                                                 .store_other_code = store_code_outside_files});
        if (run.import->debug_servers)
            capture_use_debug_servers(native->capture, run.import->debug_servers);
    }
    native->run = run;
    return native;
}

static bool find_jitdump(struct native_code *native, const char *path, uint32_t pid)
{
    uint64_t key = hash_bytes(path, strlen(path));
    if (!map_get(&native->jitdumps, key, pid))
        map_set(&native->jitdumps, key, pid,
                recorded_find_jit_file(&native->run, path, pid) ? JITDUMP_FOUND : JITDUMP_LOST);
    return map_get(&native->jitdumps, key, pid) == JITDUMP_FOUND;
}

static void map_jitdump(struct native_code *native, const struct mapping_event *mapping)
{
    struct import *import = native->run.import;
    struct imported_process *process = import_process(import, mapping->pid);
    bool is_new = !map_get(&native->jitdumps, hash_bytes(mapping->path, strlen(mapping->path)), mapping->pid);
    process->jitdump_mapped_at = is_new ? mapping->time : process->jitdump_mapped_at;
    if (!find_jitdump(native, mapping->path, mapping->pid) && is_new && !import->has_code_files)
        import_diagnose(import, DIAGNOSTIC_UNKNOWN_CODE,
                        "Process %u described its code in \"%s\", which is not on this machine, or may not be read. "
                        "Put it beside the perf.data, or import the two together.",
                        mapping->pid, mapping->path);
}

/* perf inject makes a file of each function, whose text is all that the mapping holds. */
static bool load_injected_file(struct native_code *native, const struct mapping_event *mapping)
{
    struct import *import = native->run.import;
    AUTO_POINTER(native_file_free) struct native_file *file = NULL;
    error_free(recorded_open_binary(&native->run, mapping, mapping->path, &file));
    if (!file || !mapping->size || mapping->size > CODE_SIZE_LIMIT ||
        mapping->address + mapping->size < mapping->address)
        return false;
    AUTO_FREE uint8_t *text = memory_resize(NULL, mapping->size, 1);
    AUTO(vector_free) symbol_table symbols = {0};
    file->format->add_symbols(file, NULL, NULL, &symbols);
    if (!symbols.count || !file_read_at(file->fd, text, mapping->size, mapping->file_offset))
        return false;
    const struct symbol *symbol = symbols.items;
    struct code_load load = {.code = {.name = symbol->name,
                                      .producer_name = code_producer_name(PRODUCER_JIT),
                                      .address = mapping->address,
                                      .size = mapping->size,
                                      .time = mapping->time},
                             .bytes = {.data = text, .size = mapping->size}};
    struct code_file sink = {
        .import = import, .input = native->run.input, .process = import_process(import, mapping->pid)};
    struct stored_function function = {.id = code_file_add(&sink, &load, TIMING_EXACT),
                                       .start = symbol->start,
                                       .end = symbol->start + mapping->size,
                                       .name = {.name = symbol->name}};
    if (function.id)
        file->format->store_lines(file, import->writer, &(stored_functions){.items = &function, .count = 1});
    return true;
}

/* Takes a file that perf inject made. The jitdump that it was made from is faster to read, and lies beside it. */
static bool take_injected(struct native_code *native, const struct mapping_event *mapping)
{
    if (!text_matches("jitted-*-*.so", path_base(mapping->path)))
        return false;
    AUTO_FREE char *folder = path_folder(mapping->path);
    AUTO_FREE char *jitdump =
        string_format("%s/jit-%lu.dump", folder, strtoul(path_base(mapping->path) + strlen("jitted-"), NULL, 10));
    return (native->run.import->clock_is_monotonic && find_jitdump(native, jitdump, mapping->pid)) ||
           load_injected_file(native, mapping);
}

void native_code_map(struct native_code *native, struct mapping_event mapping)
{
    if (!mapping.build_id.size)
        mapping.build_id = perf_header_build_id(native->run.header, mapping.path);
    if (jitdump_pid_in_path(mapping.path))
        map_jitdump(native, &mapping);
    else if (take_injected(native, &mapping))
        mapping.path = "//anon";
    capture_mapping(native->capture, &mapping);
}

void native_code_end(struct native_code *native)
{
    struct import *import = native->run.import;
    vector_each (process, &import->processes) {
        AUTO_FREE char *path = string_format("/tmp/perf-%u.map", (*process)->pid);
        if ((*process)->fileless_addresses.count)
            recorded_find_jit_file(&native->run, path, (*process)->pid);
    }
    if (native->unverified_count)
        import_diagnose(import, DIAGNOSTIC_UNVERIFIED_BINARY,
                        "%s has no build id for %s file%s, which --symfs gave unchecked. Code from another build "
                        "would be wrong; record with --buildid-mmap to have it checked.",
                        native->run.input->name, text_count(native->unverified_count).text,
                        plural(native->unverified_count));
    native->unverified_count = 0;
    native->run.header = NULL;
}

void native_code_finish(struct native_code *native)
{
    if (!native)
        return;
    capture_finish(native->capture);
    recorded_kernel_store_lines(native->kernel, native->run.import->writer);
}

void native_code_free(struct native_code *native)
{
    if (!native)
        return;
    capture_free(native->capture);
    recorded_kernel_free(native->kernel);
    map_free(&native->jitdumps);
    free(native);
}
