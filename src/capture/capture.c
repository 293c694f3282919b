#include "capture/capture.h"

#include "base/arena.h"
#include "base/clock.h"
#include "capture/generated/jit_code.h"
#include "capture/kernel/kernel.h"
#include "capture/native/module_set.h"
#include "capture/os/system.h"

#define SEARCH_INTERVAL (200 * MILLISECOND)

struct mapped_module {
    struct module *module; /* NULL for memory that holds no native file. */
    uint64_t bias;         /* An address less this is a file offset. */
};

struct process {
    uint32_t pid, parent_pid; /* The parent only until an exec: till then, its generated code is here too. */
    bool main_thread_ended, runs_generated_code;
    uint64_t gone_at;
    uint64_t searched_at; /* When its mappings were last searched in vain. */
    struct range_map mappings;
    struct arena arena;
    struct jit_code jit;
};

struct capture {
    struct writer *writer;
    struct kernel *kernel;
    struct capture_observer observer;
    struct past_run past;
    struct module_set modules;
    struct map processes;
    VECTOR(uint32_t) ending;
};

struct capture *capture_new(struct writer *writer)
{
    struct capture *capture = memory_zeroed(1, sizeof *capture);
    *capture = (struct capture){.writer = writer, .kernel = kernel_new("")};
    return capture;
}

struct capture *capture_new_for_past(struct writer *writer, struct past_run past)
{
    struct capture *capture = capture_new(writer);
    capture->past = past;
    capture->modules.finder = past.finder;
    return capture;
}

void capture_set_observer(struct capture *capture, struct capture_observer observer)
{
    capture->observer = observer;
}

static void name_native_address(void *context, uint64_t address, struct buffer *out)
{
    const struct process *process = context;
    const struct mapped_module *mapped = range_map_at(&process->mappings, address);
    if (mapped && mapped->module)
        module_name_offset(mapped->module, address - mapped->bias, out);
}

static struct process *process_for(struct capture *capture, uint32_t pid)
{
    struct process *process = map_get_pointer(&capture->processes, pid, 0);
    if (!process) {
        process = memory_zeroed(1, sizeof *process);
        process->pid = pid;
        process->jit =
            (struct jit_code){capture->writer, isa_find(isa_host_name()), pid, {name_native_address, process}};
        map_set_pointer(&capture->processes, pid, 0, process);
    }
    return process;
}

void capture_name_address(struct capture *capture, uint32_t pid, uint64_t address, struct buffer *out)
{
    name_native_address(process_for(capture, pid), address, out);
}

static void process_free(struct process *process)
{
    if (!process)
        return;
    jit_code_free(&process->jit);
    range_map_free(&process->mappings);
    arena_free(&process->arena);
    free(process);
}

static void forget_process(struct capture *capture, uint32_t pid)
{
    process_free(map_get_pointer(&capture->processes, pid, 0));
    map_set(&capture->processes, pid, 0, 0);
}

static void map_module(struct process *process, uint64_t start, uint64_t end, struct mapped_module mapped)
{
    static const struct mapped_module
        anonymous; /* One for all, since a JIT may change its pages' protection without end. */
    range_map_set(&process->mappings, start, end,
                  mapped.module ? arena_copy(&process->arena, &mapped, sizeof mapped) : (void *)&anonymous);
}

struct search {
    struct capture *capture;
    uint64_t address;
};

static void take_if_covering(void *context, const struct mapping_event *mapping)
{
    const struct search *search = context;
    if (search->address - mapping->address < mapping->size)
        capture_mapping(search->capture, mapping);
}

/* The record of a mapping can be lost like any other, and then the process itself may still know. */
static const struct mapped_module *search_for_mapping(struct capture *capture, struct process *process,
                                                      const struct sample *sample)
{
    system_visit_shared_code(sample->pid, sample->time - 1, sample->address, take_if_covering,
                             &(struct search){capture, sample->address});
    if (!range_map_at(&process->mappings, sample->address) && sample->time > process->searched_at + SEARCH_INTERVAL) {
        system_visit_mappings(sample->pid, sample->time - 1, take_if_covering,
                              &(struct search){capture, sample->address});
        process->searched_at = range_map_at(&process->mappings, sample->address) ? 0 : sample->time;
    }
    return range_map_at(&process->mappings, sample->address);
}

/* A broken stack's callers are arbitrary numbers, so only one in a known mapping is a sign of anything. */
static void store_user_code(struct capture *capture, const struct sample *sample, bool is_caller)
{
    struct process *process = process_for(capture, sample->pid);
    const struct mapped_module *known = range_map_at(&process->mappings, sample->address);
    if (!known && !is_caller)
        known = search_for_mapping(capture, process, sample);
    const struct mapped_module *mapped = known && known->module ? known : NULL;
    bool is_sound = !is_caller || known;
    bool is_generated = is_sound && !mapped;
    if (mapped && !module_has_stored(mapped->module, sample->address - mapped->bias)) {
        AUTO_FREE char *root = system_process_root(sample->pid);
        module_store_function(mapped->module, capture->writer, sample->address - mapped->bias, root);
    }
    if (is_generated && !process->runs_generated_code && capture->observer.runs_generated_code)
        capture->observer.runs_generated_code(capture->observer.context, sample->pid);
    process->runs_generated_code |= is_generated;
    jit_code_sample(&process->jit, sample->address, sample->time);
    struct process *parent = process->parent_pid ? map_get_pointer(&capture->processes, process->parent_pid, 0) : NULL;
    if (parent && !mapped)
        jit_code_sample(&parent->jit, sample->address, sample->time);
}

static void store_past_code(struct capture *capture, const struct sample *sample, bool is_caller)
{
    const struct mapped_module *mapped =
        sample->mode == MODE_USER ? range_map_at(&process_for(capture, sample->pid)->mappings, sample->address) : NULL;
    if (!mapped || !mapped->module)
        capture->past.elsewhere(capture->past.finder.context, sample, is_caller);
    else if (!module_has_stored(mapped->module, sample->address - mapped->bias))
        module_store_function(mapped->module, capture->writer, sample->address - mapped->bias, capture->past.root);
}

static void store_code(struct capture *capture, const struct sample *sample, bool is_caller)
{
    if (capture->past.elsewhere)
        store_past_code(capture, sample, is_caller);
    else if (sample->mode == MODE_USER)
        store_user_code(capture, sample, is_caller);
    else if (sample->mode == MODE_KERNEL)
        kernel_store_function(capture->kernel, capture->writer, sample->address);
}

void capture_sample(struct capture *capture, const struct sample *sample)
{
    store_code(capture, sample, false);
    for (uint32_t i = 0; i < sample->caller_count; i++) {
        struct sample call = sample_at_caller(sample, sample_caller(sample, i));
        store_code(capture, &call, true);
    }
    writer_add_sample(capture->writer, sample);
}

void capture_fork(struct capture *capture, const struct fork_record *fork)
{
    writer_add(capture->writer, &(struct record){RECORD_FORK, .fork = *fork});
    if (fork->pid == fork->parent_pid)
        return;
    forget_process(capture, (uint32_t)fork->pid);
    const struct process *parent = process_for(capture, (uint32_t)fork->parent_pid);
    struct process *child = process_for(capture, (uint32_t)fork->pid);
    child->parent_pid = parent->parent_pid && !parent->jit.blobs.root ? parent->parent_pid : parent->pid;
    const struct range *range;
    for (uint64_t at = 0; (range = range_map_first(&parent->mappings, at, UINT64_MAX)); at = range->end)
        map_module(child, range->start, range->end, *(const struct mapped_module *)range->value);
}

void capture_exec(struct capture *capture, uint32_t pid, uint64_t time)
{
    writer_add(capture->writer, &(struct record){RECORD_EXEC, .exec = {time, pid}});
    struct process *process = process_for(capture, pid);
    process->parent_pid = 0;
    process->runs_generated_code = false;
    range_map_free(&process->mappings);
    arena_free(&process->arena);
}

void capture_exit(struct capture *capture, uint32_t pid, uint32_t tid)
{
    struct process *process = map_get_pointer(&capture->processes, pid, 0);
    if (process && pid == tid && !process->main_thread_ended) {
        process->main_thread_ended = true;
        vector_push(&capture->ending, pid);
    }
}

void capture_mapping(struct capture *capture, const struct mapping_event *mapping)
{
    struct process *process = process_for(capture, mapping->pid);
    struct module *module = module_set_find(&capture->modules, mapping);
    uint64_t end = saturating_add(mapping->address, mapping->size);
    if (capture->observer.mapped)
        capture->observer.mapped(capture->observer.context, mapping);
    map_module(process, mapping->address, end, (struct mapped_module){module, mapping->address - mapping->file_offset});
    writer_add(capture->writer,
               &(struct record){RECORD_MAPPING, .mapping = {mapping->time - mapping->lateness, mapping->pid,
                                                            mapping->address, mapping->size, mapping->file_offset,
                                                            module ? module_id(module) : MODULE_NONE, mapping->path}});
}

bool capture_mapping_if_new(struct capture *capture, const struct mapping_event *mapping)
{
    uint64_t end = saturating_add(mapping->address, mapping->size);
    const struct range *range = range_map_first(&process_for(capture, mapping->pid)->mappings, mapping->address, end);
    const struct mapped_module *known =
        range && range->start == mapping->address && range->end == end ? range->value : NULL;
    if (known && known->module == module_set_find(&capture->modules, mapping) &&
        (!known->module || known->bias == mapping->address - mapping->file_offset))
        return false;
    capture_mapping(capture, mapping);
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

void capture_load(struct capture *capture, uint32_t pid, const struct code_load *load, bool gets_patched)
{
    jit_code_load(&process_for(capture, pid)->jit, load, gets_patched);
}

void capture_unload(struct capture *capture, uint32_t pid, uint64_t address, uint64_t time)
{
    jit_code_unload(&process_for(capture, pid)->jit, address, time);
}

void capture_forget_ended(struct capture *capture, uint64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < capture->ending.count; i++) {
        uint32_t pid = capture->ending.items[i];
        struct process *process = map_get_pointer(&capture->processes, pid, 0);
        if (!process || !process->main_thread_ended)
            continue;
        /* Its other threads may run on. */
        if (!process->gone_at && !system_process_exists(pid))
            process->gone_at = clock_now();
        if (process->gone_at && process->gone_at + SECOND < time)
            forget_process(capture, pid);
        else
            capture->ending.items[kept++] = pid;
    }
    capture->ending.count = kept;
}

void capture_finish(struct capture *capture)
{
    vector_each (module, &capture->modules.all)
        module_store_lines(*module, capture->writer);
    kernel_store_lines(capture->kernel, capture->writer);
}

void capture_free(struct capture *capture)
{
    if (!capture)
        return;
    struct process *process;
    for (size_t at = 0; (process = map_next_pointer(&capture->processes, &at));)
        process_free(process);
    map_free(&capture->processes);
    vector_free(&capture->ending);
    module_set_free(&capture->modules);
    kernel_free(capture->kernel);
    free(capture);
}
