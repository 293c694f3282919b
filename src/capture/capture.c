#include "capture/capture.h"

#include "base/arena.h"
#include "base/clock.h"
#include "capture/jit_code.h"
#include "capture/kernel.h"
#include "capture/module_set.h"
#include "capture/system.h"

struct mapped_module {
    struct module *module;
    uint64_t bias; /* An address less this is a file offset. */
};

struct process {
    uint32_t pid, parent_pid; /* The parent only until an exec: till then, its generated code is here too. */
    bool main_thread_ended, runs_generated_code;
    uint64_t gone_at;
    struct range_map mappings; /* Of native code only. */
    struct arena arena;
    struct jit_code jit;
};

struct capture {
    struct writer *writer;
    struct kernel *kernel;
    struct capture_observer observer;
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

void capture_set_observer(struct capture *capture, struct capture_observer observer)
{
    capture->observer = observer;
}

static void name_native_address(void *context, uint64_t address, struct buffer *out)
{
    const struct process *process = context;
    const struct mapped_module *mapped = range_map_at(&process->mappings, address);
    if (mapped)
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
    range_map_set(&process->mappings, start, end, arena_copy(&process->arena, &mapped, sizeof mapped));
}

static void capture_user_sample(struct capture *capture, const struct sample *sample)
{
    struct process *process = process_for(capture, sample->pid);
    const struct mapped_module *mapped = range_map_at(&process->mappings, sample->address);
    if (mapped && !module_has_stored(mapped->module, sample->address - mapped->bias)) {
        AUTO_FREE char *root = system_process_root(sample->pid);
        module_store_function(mapped->module, capture->writer, sample->address - mapped->bias, root);
    }
    if (!mapped && !process->runs_generated_code && capture->observer.runs_generated_code)
        capture->observer.runs_generated_code(capture->observer.context, sample->pid);
    process->runs_generated_code |= !mapped;
    jit_code_sample(&process->jit, sample->address, sample->time);
    struct process *parent = process->parent_pid ? map_get_pointer(&capture->processes, process->parent_pid, 0) : NULL;
    if (parent && !mapped)
        jit_code_sample(&parent->jit, sample->address, sample->time);
}

void capture_sample(struct capture *capture, const struct sample *sample)
{
    if (sample->mode == MODE_USER)
        capture_user_sample(capture, sample);
    else if (sample->mode == MODE_KERNEL)
        kernel_store_function(capture->kernel, capture->writer, sample->address);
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
    if (module)
        map_module(process, mapping->address, end,
                   (struct mapped_module){module, mapping->address - mapping->file_offset});
    else
        range_map_clear(&process->mappings, mapping->address, end);
    writer_add(capture->writer,
               &(struct record){RECORD_MAPPING, .mapping = {mapping->time, mapping->pid, mapping->address,
                                                            mapping->size, mapping->file_offset,
                                                            module ? module_id(module) : MODULE_NONE, mapping->path}});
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
