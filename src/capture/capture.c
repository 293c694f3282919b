#include "capture/capture.h"

#include "base/clock.h"
#include "capture/java/java_constants.h"
#include "capture/kernel/kernel.h"
#include "capture/native/module_set.h"
#include "capture/os/system.h"
#include "capture/process/copied_code.h"

#define SEARCH_INTERVAL (200 * MILLISECOND)
#define CELL_INTERVAL (20 * MILLISECOND)

struct capture {
    struct writer *writer;
    struct kernel *kernel;
    struct capture_observer observer;
    struct past_run past;
    struct module_set modules;
    struct code_map code;
    VECTOR(uint32_t) ending; /* These are the processes whose main thread has ended. */
};

struct capture *capture_new(struct writer *writer)
{
    struct capture *capture = memory_zeroed(1, sizeof *capture);
    *capture = (struct capture){
        .writer = writer, .kernel = kernel_new(""), .modules.copies.writer = writer, .code.writer = writer};
    return capture;
}

struct capture *capture_new_for_past(struct writer *writer, struct past_run past)
{
    struct capture *capture = capture_new(writer);
    capture->past = past;
    capture->modules.finder = past.finder;
    capture->code.is_past = true;
    capture->code.past_root = past.root;
    return capture;
}

void capture_use_debug_servers(struct capture *capture, struct debug_servers *servers)
{
    capture->modules.servers = servers;
}

void capture_set_observer(struct capture *capture, struct capture_observer observer)
{
    capture->observer = observer;
}

struct process_code *capture_process_code(struct capture *capture, uint32_t pid)
{
    return code_map_process(&capture->code, pid);
}

struct mapping_search {
    struct capture *capture;
    uint64_t address;
    bool is_found;
};

static void take_if_covering(void *context, const struct mapping_event *mapping)
{
    struct mapping_search *search = context;
    if (search->address - mapping->address < mapping->size) {
        capture_mapping(search->capture, mapping);
        search->is_found = true;
    }
}

/* The record of a mapping can be lost like any other, and then the process itself may still know. */
static struct code_location search_for_mapping(struct capture *capture, struct process_code *process,
                                               const struct sample *sample)
{
    struct mapping_search search = {.capture = capture, .address = sample->address};
    system_visit_shared_code(sample->pid, sample->time - 1, sample->address, take_if_covering, &search);
    if (!search.is_found && sample->time > process->searched_at + SEARCH_INTERVAL) {
        system_visit_mappings(sample->pid, sample->time - 1, take_if_covering, &search);
        process->searched_at = search.is_found ? 0 : sample->time;
    }
    return code_map_find(process, MODE_USER, sample->address);
}

static void note_generated_code(struct capture *capture, struct process_code *process)
{
    if (!process->runs_generated_code && capture->observer.runs_generated_code)
        capture->observer.runs_generated_code(capture->observer.context, process->pid);
    process->runs_generated_code = true;
}

static bool read_cell_if_due(struct process_code *process, const struct sample *sample, struct heir_cell *cell)
{
    *cell = (struct heir_cell){
        .address = sample->address / HEIR_CELL_SIZE * HEIR_CELL_SIZE, .time = sample->time, .pid = process->pid};
    uint64_t read_at = map_get(&process->cells_read_at, cell->address, 0);
    if (read_at && sample->time < read_at + CELL_INTERVAL)
        return false;
    map_set(&process->cells_read_at, cell->address, 0, sample->time);
    return system_read_memory(process->pid, cell->address, cell->bytes, sizeof cell->bytes);
}

/* Any ancestor may have generated the code before it forked, and may have yet to describe it. */
static void store_inherited_code(struct capture *capture, struct process_code *process, const struct sample *sample)
{
    struct heir_cell cell;
    bool has_cell = process->ancestors.count && read_cell_if_due(process, sample, &cell);
    vector_each (pid, &process->ancestors) {
        struct process_code *ancestor = code_map_known_process(&capture->code, *pid);
        if (!ancestor)
            continue;
        note_generated_code(capture, ancestor);
        ancestor->jit.sampled_heir = process->pid;
        if (has_cell)
            jit_code_add_heir_cell(&ancestor->jit, &cell);
        jit_code_sample(&ancestor->jit, jit_code_find(&ancestor->jit, sample->address), sample->address, sample->time);
    }
}

static void take_as_file(void *context, const struct mapping_event *mapping)
{
    struct capture *capture = context;
    code_map_add_file(code_map_process(&capture->code, mapping->pid), mapping,
                      module_set_find(&capture->modules, mapping));
}

static void store_user_code(struct capture *capture, struct process_code *process, struct code_location location,
                            const struct sample *sample, bool is_caller)
{
    if (!location.is_mapped && !is_caller)
        location = search_for_mapping(capture, process, sample);
    /* A file that cannot be opened may hold a copy, and the timer sampler tells only of the files that it samples. */
    if (!is_caller && location.kind == LOCATION_NATIVE && !location.module->has_file && !process->undescribed_samples)
        system_visit_mappings(sample->pid, sample->time, take_as_file, capture);
    if (!is_caller && copied_code_update(process, location, sample))
        location = code_map_find(process, MODE_USER, sample->address);
    if (location.kind == LOCATION_NATIVE && !module_has_stored(location.module, location.file_offset)) {
        AUTO_FREE char *root = system_process_root(sample->pid);
        module_copies_add_sampled(&capture->modules.copies, location.module, root);
        module_store_function(location.module, capture->writer, location.file_offset, root);
    }
    /* A broken stack's callers are arbitrary numbers, so only a caller in a known mapping is a sign of anything. */
    bool is_outside_native_code =
        location.is_copy || (location.kind != LOCATION_NATIVE && (location.is_mapped || !is_caller));
    if (is_outside_native_code) {
        note_generated_code(capture, process);
        store_inherited_code(capture, process, sample);
    }
    bool is_hot = (is_outside_native_code || location.blob || !is_caller) &&
                  jit_code_sample(&process->jit, location.blob, sample->address, sample->time);
    if (is_hot && !is_caller && process->jit.isa && jit_blob_facts(location.blob).layout->kind == LAYOUT_JAVA_METHOD)
        java_constants_store(&process->java.memory, process->jit.isa, jit_blob_facts(location.blob).code,
                             capture->writer);
}

static void store_past_code(struct capture *capture, struct code_location location, const struct sample *sample,
                            bool is_caller)
{
    if (location.kind != LOCATION_NATIVE)
        capture->past.store_other_code(capture->past.finder.context, sample, is_caller);
    else if (!module_has_stored(location.module, location.file_offset))
        module_store_function(location.module, capture->writer, location.file_offset, capture->past.root);
}

static void store_code(struct capture *capture, struct process_code *process, const struct sample *sample,
                       bool is_caller)
{
    struct code_location location = code_map_find(process, sample->mode, sample->address);
    if (capture->past.store_other_code)
        store_past_code(capture, location, sample, is_caller);
    else if (location.kind == LOCATION_KERNEL)
        kernel_store_function(capture->kernel, capture->writer, sample->address);
    else if (sample->mode == MODE_USER)
        store_user_code(capture, process, location, sample, is_caller);
}

void capture_code_of_callers(struct capture *capture, const struct sample *sample)
{
    struct process_code *process = code_map_process(&capture->code, sample->pid);
    for (uint32_t i = 0; i < sample->caller_count; i++) {
        struct sample call = sample_at_caller(sample, sample_caller(sample, i));
        store_code(capture, process, &call, true);
    }
}

void capture_code_of(struct capture *capture, const struct sample *sample)
{
    store_code(capture, code_map_process(&capture->code, sample->pid), sample, false);
    capture_code_of_callers(capture, sample);
}

void capture_sample(struct capture *capture, const struct sample *sample)
{
    capture_code_of(capture, sample);
    writer_add_sample(capture->writer, sample);
}

void capture_fork(struct capture *capture, const struct fork_record *fork)
{
    writer_add(capture->writer, &(struct record){.type = RECORD_FORK, .fork = *fork});
    if (fork->pid != fork->parent_pid)
        code_map_fork(&capture->code, (uint32_t)fork->pid, (uint32_t)fork->parent_pid, fork->time);
}

void capture_exec(struct capture *capture, uint32_t pid, uint64_t time)
{
    writer_add(capture->writer, &(struct record){.type = RECORD_EXEC, .exec = {.time = time, .pid = pid}});
    struct process_code *process = code_map_process(&capture->code, pid);
    process->runs_generated_code = false;
    code_map_exec(process);
}

void capture_exit(struct capture *capture, uint32_t pid, uint32_t tid)
{
    struct process_code *process = code_map_known_process(&capture->code, pid);
    if (process && pid == tid && !process->main_thread_ended) {
        process->main_thread_ended = true;
        vector_push(&capture->ending, pid);
    }
}

static void add_mapping(struct capture *capture, const struct mapping_event *mapping, struct module *module)
{
    if (capture->observer.mapped)
        capture->observer.mapped(capture->observer.context, mapping);
    writer_add(capture->writer, &(struct record){.type = RECORD_MAPPING,
                                                 .mapping = {.time = mapping->time - mapping->lateness,
                                                             .pid = mapping->pid,
                                                             .address = mapping->address,
                                                             .size = mapping->size,
                                                             .file_offset = mapping->file_offset,
                                                             .module = module ? module->id : MODULE_NONE,
                                                             .path = mapping->path}});
    struct process_code *process = code_map_process(&capture->code, mapping->pid);
    if (capture->code.is_past)
        code_map_add_mapping(process, mapping, module);
    else
        copied_code_add_mapping(process, mapping, module);
}

void capture_mapping(struct capture *capture, const struct mapping_event *mapping)
{
    add_mapping(capture, mapping, module_set_find(&capture->modules, mapping));
}

bool capture_mapping_if_new(struct capture *capture, const struct mapping_event *mapping)
{
    struct module *module = module_set_find(&capture->modules, mapping);
    if (code_map_has_mapping(code_map_process(&capture->code, mapping->pid), mapping, module))
        return false;
    add_mapping(capture, mapping, module);
    return true;
}

static void take_if_new(void *capture, const struct mapping_event *mapping)
{
    capture_mapping_if_new(capture, mapping);
}

void capture_read_mappings(struct capture *capture, uint32_t pid, uint64_t time)
{
    system_visit_mappings(pid, time, take_if_new, capture);
}

static void take_if_uncovered(void *context, const struct mapping_event *mapping)
{
    struct mapping_search *search = context;
    const struct process_code *process = code_map_process(&search->capture->code, mapping->pid);
    if (!range_map_first(&process->mappings, mapping->address, saturating_add(mapping->address, mapping->size))) {
        capture_mapping(search->capture, mapping);
        search->is_found = true;
    }
}

bool capture_find_mappings(struct capture *capture, uint32_t pid, uint64_t time)
{
    struct mapping_search search = {.capture = capture};
    system_visit_mappings(pid, time, take_if_uncovered, &search);
    return search.is_found;
}

void capture_method_layout(struct capture *capture, uint32_t pid, const struct spool_method_layout *layout)
{
    struct interpreted_methods *methods = &code_map_process(&capture->code, pid)->java;
    interpreted_methods_free(methods);
    *methods = (struct interpreted_methods){.memory = {.read = system_read_memory, .pid = pid, .layout = *layout},
                                            .writer = capture->writer};
}

void capture_load(struct capture *capture, uint32_t pid, const struct code_load *load, bool gets_patched)
{
    jit_code_load(&code_map_process(&capture->code, pid)->jit, load, gets_patched);
}

void capture_unload(struct capture *capture, uint32_t pid, uint64_t address, uint64_t time)
{
    jit_code_unload(&code_map_process(&capture->code, pid)->jit, address, time);
}

void capture_forget_ended(struct capture *capture, uint64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < capture->ending.count; i++) {
        uint32_t pid = capture->ending.items[i];
        struct process_code *process = code_map_known_process(&capture->code, pid);
        if (!process || !process->main_thread_ended)
            continue;
        /* The process's other threads may run on. */
        if (!process->gone_at && !system_process_exists(pid))
            process->gone_at = clock_now();
        if (process->gone_at && process->gone_at + SECOND < time && !process->heirs)
            code_map_remove_process(&capture->code, pid);
        else
            capture->ending.items[kept++] = pid;
    }
    capture->ending.count = kept;
    module_set_release_files(&capture->modules);
}

void capture_finish(struct capture *capture)
{
    vector_each (module, &capture->modules.all)
        module_store_lines(*module, capture->writer, capture->modules.servers);
    kernel_store_lines(capture->kernel, capture->writer);
}

void capture_free(struct capture *capture)
{
    if (!capture)
        return;
    code_map_free(&capture->code);
    vector_free(&capture->ending);
    module_set_free(&capture->modules);
    kernel_free(capture->kernel);
    free(capture);
}
