#include "collect/trace/trace_targets.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/os/mapped_elf.h"
#include "capture/os/system.h"
#include "collect/trace/trace_process.h"

#include <errno.h>

/* A child that calls exec this soon was forked only for that, so it fired none of its parent's probes. */
#define PROMPT_EXEC (50 * MILLISECOND)

static struct trace_target *find(const struct trace_targets *targets, uint64_t pid)
{
    vector_each (target, &targets->all)
        if ((*target)->pid == pid)
            return *target;
    return NULL;
}

static struct trace_target *find_or_add(struct trace_targets *targets, uint64_t pid)
{
    struct trace_target *target = find(targets, pid);
    if (!target) {
        target = memory_zeroed(1, sizeof *target);
        *target = (struct trace_target){.pid = (uint32_t)pid, .end_fd = trace_process_open((uint32_t)pid)};
        if (target->end_fd < 0 && errno != ESRCH && errno != ENOENT && errno != EINVAL)
            trace_messages_add(targets->selection->messages, "some processes are not traced: %s", strerror(errno));
        vector_push(&targets->all, target);
    }
    return target;
}

static void add_mapping(struct trace_target *target, struct trace_file *file, uint64_t since)
{
    file->was_mapped = true;
    vector_each (mapping, &target->mappings)
        if (mapping->file == file)
            return;
    vector_push(&target->mappings, {.file = file, .since = since});
}

static uint64_t attached_at(const struct trace_targets *targets, const struct trace_target *target,
                            const struct trace_file *file)
{
    for (size_t i = 0; i < target->attached_at.count; i++)
        if (targets->selection->wanted.items[i] == file)
            return target->attached_at.items[i];
    return TIME_NEVER;
}

/* Counts the files that ran before their probes were attached. The process lost its mappings at `time`. */
static void count_gaps(struct trace_targets *targets, struct trace_target *target, uint64_t time)
{
    vector_each (mapping, &target->mappings) {
        uint64_t attached = attached_at(targets, target, mapping->file);
        uint64_t gap = mapping->file->uprobes.count ? saturating_subtract(MIN(attached, time), mapping->since) : 0;
        targets->gaps.count += gap > 0;
        if (gap > targets->gaps.longest) {
            targets->gaps.longest = gap;
            targets->gaps.pid = target->pid;
            targets->gaps.path = mapping->file->path;
        }
    }
    target->mappings.count = 0;
}

void trace_targets_add(struct trace_targets *targets, uint32_t pid, bool is_running)
{
    struct trace_target *target = find_or_add(targets, pid);
    AUTO(vector_free) trace_file_list mapped = {0};
    if (is_running)
        trace_process_files(pid, &targets->selection->files, &mapped);
    vector_each (file, &mapped)
        add_mapping(target, *file, TIME_NEVER);
}

static void on_fork(struct trace_targets *targets, const struct fork_record *fork, uint64_t time)
{
    struct trace_target *child = find_or_add(targets, fork->pid);
    const struct trace_target *parent = find(targets, fork->parent_pid);
    child->forked_at = time;
    if (parent)
        vector_each (mapping, &parent->mappings)
            add_mapping(child, mapping->file, time);
}

static void on_exec(struct trace_targets *targets, uint64_t pid, uint64_t time)
{
    struct trace_target *target = find_or_add(targets, pid);
    if (target->forked_at && time - target->forked_at < PROMPT_EXEC)
        target->mappings.count = 0;
    count_gaps(targets, target, time);
    target->forked_at = 0;
    target->awaits_program = true;
}

static void on_mapping(struct trace_targets *targets, const struct mapping_event *mapping)
{
    if (mapping->path[0] != '/' || mapping->path[1] == '/')
        return;
    struct trace_target *target = find_or_add(targets, mapping->pid);
    struct trace_files *files = &targets->selection->files;
    AUTO_POINTER(elf_file_free) struct elf_file *opened = NULL;
    error_free(mapped_elf_open(mapping, mapping->path, &opened));
    struct trace_file *file = trace_files_add(files, opened, mapping->path);
    if (file)
        add_mapping(target, file, mapping->time);
    /* The first mapping after an exec is the program, whose libraries we may yet get to before it does. */
    uint64_t program = hash_bytes(mapping->path, strlen(mapping->path));
    if (target->awaits_program && !map_get(&targets->programs, program, mapping->inode)) {
        map_set(&targets->programs, program, mapping->inode, 1);
        trace_targets_attach(targets);
        trace_files_add_likely(files, mapping->path);
    }
    target->awaits_program = false;
}

/* The kernel ends the watch on a privileged program in the middle of its exec, which looks like an exit. */
static void on_exit_of(struct trace_targets *targets, uint64_t pid)
{
    const struct trace_target *target = find(targets, pid);
    if (target && target->awaits_program && !targets->has_lost_watch) {
        targets->has_lost_watch = true;
        trace_messages_add(
            targets->selection->messages,
            "hits may have been missed: process %u ran a setuid or setgid program, whose children and new "
            "libraries the kernel hides from hotasm; trace a plain copy of it, or attach to it",
            target->pid);
    }
}

void trace_targets_apply(struct trace_targets *targets, const struct perf_record *change)
{
    if (change->kind == PERF_FORK && change->task.pid != change->task.parent_pid)
        on_fork(targets, &change->task, change->time);
    else if (change->kind == PERF_NAME && change->name.is_exec)
        on_exec(targets, change->name.thread.pid, change->time);
    else if (change->kind == PERF_MAPPING)
        on_mapping(targets, &change->mapping);
    else if (change->kind == PERF_EXIT && change->task.pid == change->task.tid)
        on_exit_of(targets, change->task.pid);
    else if (change->kind == PERF_LOST)
        trace_messages_add(targets->selection->messages, "processes or libraries appeared faster than hotasm could "
                                                         "follow, so the hits of some may have been missed");
}

static uint64_t attach(struct trace_targets *targets, struct trace_target *target, struct trace_file *file)
{
    int failure = trace_kernel_attach(targets->selection->kernel, target->pid, file->fd, file->uprobes.items,
                                      file->uprobes.count, &target->links);
    if (failure && failure != ESRCH && !file->has_failed) {
        file->has_failed = true;
        struct error *error = error_system(failure, "cannot put probes into %s in process %u", file->path, target->pid);
        if (failure == EPERM || failure == EACCES)
            error = error_advice(error, "on this kernel, that needs root");
        trace_messages_add(targets->selection->messages, "%s", error->message);
        targets->first_failure = error_first(targets->first_failure, error);
    }
    return failure ? TIME_NEVER : clock_now();
}

void trace_targets_attach(struct trace_targets *targets)
{
    trace_selection_update(targets->selection);
    const trace_file_list *wanted = &targets->selection->wanted;
    /* The newest process is the likeliest to need them. */
    for (size_t i = targets->all.count; i--;) {
        struct trace_target *target = targets->all.items[i];
        while (target->end_fd >= 0 && !target->has_ended && target->attached_at.count < wanted->count)
            vector_push(&target->attached_at, attach(targets, target, wanted->items[target->attached_at.count]));
    }
}

static void remove_target(struct trace_targets *targets, struct trace_target *target)
{
    count_gaps(targets, target, clock_now());
    vector_each (link, &target->links)
        trace_detacher_add(&targets->detacher, *link);
    file_close(&target->end_fd);
    vector_free(&target->links);
    vector_free(&target->attached_at);
    vector_free(&target->mappings);
    free(target);
}

void trace_targets_remove_ended(struct trace_targets *targets)
{
    size_t kept = 0;
    vector_each (target, &targets->all) {
        if ((*target)->has_ended)
            remove_target(targets, *target);
        else
            targets->all.items[kept++] = *target;
    }
    targets->all.count = kept;
}

void trace_targets_close(struct trace_targets *targets)
{
    vector_each (target, &targets->all)
        remove_target(targets, *target);
    vector_free(&targets->all);
    map_free(&targets->programs);
    trace_detacher_stop(&targets->detacher);
    error_free(TAKE(targets->first_failure));
    uint64_t count = targets->gaps.count;
    targets->gaps.count = 0;
    if (count)
        trace_messages_add(
            targets->selection->messages,
            "hits may have been missed: in %s case%s, a new process or library ran before its probes were "
            "in place, for up to %s (%s in process %u); trace that process directly, or name the library with "
            "--library",
            text_count(count).text, plural(count), text_duration((double)targets->gaps.longest).text,
            path_base(targets->gaps.path), targets->gaps.pid);
}
