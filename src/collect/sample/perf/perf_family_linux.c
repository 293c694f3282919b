#include "collect/sample/perf/perf_family.h"

#include <stdio.h>

static struct process_name *take_name(struct perf_family *family, uint64_t pid)
{
    struct process_name *name = map_get_pointer(&family->names_by_pid, pid, 0);
    if (name)
        map_set(&family->names_by_pid, pid, 0, 0);
    return name;
}

static void follow_exec(struct perf_family *family, const struct thread_name_record *thread)
{
    free(take_name(family, thread->pid));
    struct process_name *name = memory_zeroed(1, sizeof *name);
    snprintf(name->text, sizeof name->text, "%s", thread->name);
    map_set_pointer(&family->names_by_pid, thread->pid, 0, name);
}

/* The kernel ends the events of a privileged program in the middle of its exec, which looks like an exit. */
static void follow_exit(struct perf_family *family, const struct perf_record *record)
{
    AUTO_FREE struct process_name *name =
        record->task.pid == record->task.tid ? take_name(family, record->task.pid) : NULL;
    if (name)
        process_tree_note_privilege(family->tree, (pid_t)record->task.pid, *name, record->time);
}

void perf_family_follow(struct perf_family *family, const struct perf_record *record)
{
    if (record->kind == PERF_FORK && record->task.pid != record->task.parent_pid)
        process_tree_note_fork(family->tree, (pid_t)record->task.pid, (pid_t)record->task.parent_pid);
    else if (record->kind == PERF_NAME && record->name.is_exec)
        follow_exec(family, &record->name.thread);
    else if (record->kind == PERF_MAPPING)
        free(take_name(family, record->mapping.pid));
    else if (record->kind == PERF_EXIT)
        follow_exit(family, record);
    else if (record->kind == PERF_LOST)
        perf_family_free(family);
}

void perf_family_free(struct perf_family *family)
{
    struct process_name *name;
    for (size_t at = 0; (name = map_next_pointer(&family->names_by_pid, &at));)
        free(name);
    map_free(&family->names_by_pid);
}
