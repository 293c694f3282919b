#include "import/common/import_state.h"

#include "base/text.h"
#include "recording/inherited_code.h"

void import_diagnose(struct import *import, enum diagnostic_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = string_vformat(format, arguments);
    va_end(arguments);
    writer_add_diagnostic(import->writer, kind, "%s", message);
    if (import->options->warn)
        import->options->warn(message);
}

static const char *uname_of(const char *architecture)
{
    static const struct {
        const char *glob, *name;
    } aliases[] = {{.glob = "amd64", .name = "x86_64"},   {.glob = "x86_64*", .name = "x86_64"},
                   {.glob = "arm64*", .name = "aarch64"}, {.glob = "aarch64*", .name = "aarch64"},
                   {.glob = "i?86", .name = "i386"},      {.glob = "armv*", .name = "arm"},
                   {.glob = "ppc64*", .name = "ppc64"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (text_matches(aliases[i].glob, architecture))
            return aliases[i].name;
    return architecture;
}

struct error *import_set_architecture(struct import *import, const char *name)
{
    name = uname_of(name);
    if (!*name || text_equal(name, import->architecture))
        return NULL;
    if (import->architecture)
        return error_new("it is from %s, and another of the files is from %s; import only the files of one run", name,
                         import->architecture);
    import->architecture = arena_intern(&import->arena, name);
    writer_add_property(import->writer, "architecture", name);
    return NULL;
}

void import_set_command(struct import *import, const char *command)
{
    if (!import->has_command && *command)
        writer_add_property(import->writer, "command", command);
    import->has_command |= *command != 0;
}

bool import_event(struct import *import, struct event_record event, uint16_t *id)
{
    vector_each (known, &import->events)
        if (text_equal(known->name, event.name) && text_equal(known->pmu, event.pmu)) {
            *id = (uint16_t)known->id;
            return true;
        }
    if (import->events.count == EVENT_LIMIT) {
        if (!import->has_too_many_events)
            import_diagnose(import, DIAGNOSTIC_SKIPPED_INPUT,
                            "A recording holds %d events, so the samples of \"%s\" and of any later event are left "
                            "out. Record fewer events at once.",
                            EVENT_LIMIT, event.name);
        import->has_too_many_events = true;
        return false;
    }
    event.id = *id = (uint16_t)import->events.count;
    event.name = arena_intern(&import->arena, event.name);
    event.pmu = arena_intern(&import->arena, event.pmu);
    vector_push(&import->events, event);
    writer_add(import->writer, &(struct record){.type = RECORD_EVENT, .event = event});
    return true;
}

struct imported_process *import_process(struct import *import, uint32_t pid)
{
    struct imported_process *process = map_get_pointer(&import->processes_by_pid, pid, 0);
    if (!process) {
        process = arena_copy(&import->arena, &(struct imported_process){.pid = pid}, sizeof *process);
        map_set_pointer(&import->processes_by_pid, pid, 0, process);
        vector_push(&import->processes, process);
    }
    return process;
}

void import_note_fork(struct import *import, uint32_t pid, uint32_t parent_pid, uint64_t time)
{
    struct imported_process *parent = import_process(import, parent_pid), *child = import_process(import, pid);
    const struct imported_ancestor ancestor = {.process = parent, .began = parent->last_exec, .parent = parent->parent};
    child->parent = arena_copy(&import->arena, &ancestor, sizeof ancestor);
    child->last_exec = time;
}

void import_note_exec(struct import *import, uint32_t pid, uint64_t time)
{
    struct imported_process *process = import_process(import, pid);
    process->parent = NULL;
    process->last_exec = time;
}

void import_note_sample(struct import *import, const struct sample *sample, uint64_t count)
{
    import->first_time = import->last_time ? MIN(import->first_time, sample->time) : sample->time;
    import->last_time = MAX(import->last_time, sample->time);
    sample_overlap_add(&import->overlap, sample, count);
}

void import_add_fileless_address(struct import *import, uint32_t pid, uint64_t address, bool is_sampled)
{
    struct imported_process *process = import_process(import, pid);
    process->fileless_samples += is_sampled;
    process->began = is_sampled || !process->fileless_samples ? process->last_exec : process->began;
    map_set(&process->fileless_addresses, address, 0, 1);
    /* Any ancestor may have generated the code, and so its files are needed even if it has no samples. */
    const struct imported_ancestor *ancestor = process->parent;
    for (int depth = 0; ancestor && depth < INHERITED_CODE_DEPTH; depth++, ancestor = ancestor->parent) {
        if (!ancestor->process->fileless_samples)
            ancestor->process->began = ancestor->began;
        map_set(&ancestor->process->fileless_addresses, address, 0, 1);
    }
}

void import_free(struct import *import)
{
    vector_each (process, &import->processes) {
        map_free(&(*process)->fileless_addresses);
        range_map_free(&(*process)->code_by_address);
    }
    vector_free(&import->processes);
    map_free(&import->processes_by_pid);
    vector_free(&import->events);
    sample_overlap_free(&import->overlap);
    vector_free(&import->found_files);
    arena_free(&import->arena);
}
