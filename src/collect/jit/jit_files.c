#include "collect/jit/jit_files.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/jit/jit_process.h"
#include "collect/program/inbox.h"
#include "collect/runtimes/runtimes.h"
#include "formats/hook_layout.h"

#include <unistd.h>

#define DELETED " (deleted)"
#define MEMFD "/memfd:"
#define MEMORY_LIMIT ((size_t)2 << 30)

/* The jitdumps of this many ended processes stay open, for children that outlive them and write there. */
enum { ENDED_LIMIT = 32 };

struct jit_files {
    struct writer *writer;
    struct capture *capture;
    int inbox_fd;
    VECTOR(struct active_switch) switches;
    VECTOR(struct jit_process *) processes; /* The oldest comes first. */
    struct map running;
    struct map has_own_program; /* These pids have mapped a file other than a jitdump, as an exec does. */
    /* This is what we caused in every such process that has written a jitdump. */
    struct caused_files common_to_parents;
    bool has_parents;
    bool was_running_already;
    uint64_t started, drained;
    uid_t last_user;
    size_t memory_left;
};

static struct jit_process *process_for(struct jit_files *files, uint32_t pid)
{
    struct jit_process *process = map_get_pointer(&files->running, pid, 0);
    if (process)
        return process;
    process = memory_zeroed(1, sizeof *process);
    *process = (struct jit_process){
        .merger = {.writer = files->writer, .capture = files->capture, .memory_left = &files->memory_left, .pid = pid},
        .perf_map = {.fd = -1}};
    process_view_open(&process->view, pid, files->last_user, files->was_running_already ? 0 : files->started);
    files->last_user = process->view.user;
    map_set_pointer(&files->running, pid, 0, process);
    vector_push(&files->processes, process);
    return process;
}

/* A forked child maps no program, and writes a jitdump for the same reason as its parent, who may be unknown by now. */
static void inherit_cause(struct jit_files *files, struct jit_process *process)
{
    struct caused_files *common = &files->common_to_parents, *own = &process->caused;
    if (!map_get(&files->has_own_program, process->view.pid, 0)) {
        const struct jit_process *parent = map_get_pointer(&files->running, process->view.parent_pid, 0);
        caused_files_inherit(own, parent ? &parent->caused : common);
    } else if (!files->has_parents) {
        caused_files_inherit(common, own);
        files->has_parents = true;
    } else {
        common->files &= own->cause == common->cause ? own->files : 0;
    }
}

static void on_mapping(void *context, const struct mapping_event *mapping)
{
    struct jit_files *files = context;
    size_t length = strlen(mapping->path) - (text_ends_with(mapping->path, DELETED) ? strlen(DELETED) : 0);
    AUTO_FREE char *path = string_format("%.*s", (int)length, mapping->path);
    bool is_in_inbox = text_starts_with(path, MEMFD HOOK_DUMP_PREFIX) && !strchr(path + 1, '/');
    if (is_in_inbox) {
        /* The file is not there if another hotasm inside this one has it, or if the mapping is reported again. */
        int fd = inbox_take(files->inbox_fd, path + strlen(MEMFD));
        if (fd >= 0)
            jit_process_follow_dump(process_for(files, mapping->pid), fd, "Node's jitdump");
    } else if (jitdump_pid_in_path(path)) {
        struct jit_process *process = process_for(files, mapping->pid);
        jit_process_add_dump(process, mapping, path);
        inherit_cause(files, process);
    } else if (files->switches.count && mapping->path[0] == '/' && mapping->path[1] != '/') {
        map_set(&files->has_own_program, mapping->pid, 0, 1);
    }
    vector_each (active, &files->switches) {
        struct jit_process *process =
            active->jit_switch->is_runtime_file(path_base(path)) ? process_for(files, mapping->pid) : NULL;
        if (process)
            caused_files_claim(&process->caused, active, &process->view);
    }
    struct jit_process *known = map_get_pointer(&files->running, mapping->pid, 0);
    if (known && (!known->was_sampled || is_in_inbox || jitdump_pid_in_path(path)))
        known->in_program_at = mapping->time;
}

/* Nothing announces a perf map, so it is looked for once a process needs one. */
static void on_generated_code(void *context, uint32_t pid)
{
    struct jit_process *process = process_for(context, pid);
    process->was_sampled = true;
    process->in_program_at = clock_now();
    process_view_refresh(&process->view);
}

struct jit_files *jit_files_new(const struct launch_plan *plan, int inbox_fd, struct writer *writer,
                                struct capture *capture)
{
    struct jit_files *files = memory_zeroed(1, sizeof *files);
    *files = (struct jit_files){.writer = writer,
                                .capture = capture,
                                .inbox_fd = inbox_fd,
                                .was_running_already = !plan->arguments.count,
                                .last_user = geteuid(),
                                .memory_left = MEMORY_LIMIT};
    files->started = files->drained = clock_now();
    const struct jit_switch *each;
    for (size_t at = 0; (each = runtimes_next_switch(&at));)
        if (jit_switch_is_on(each, plan))
            vector_push(&files->switches, {.jit_switch = each, .requests = jit_switch_requests_of(each, plan, true)});
    capture_set_observer(
        capture,
        (struct capture_observer){.context = files, .mapped = on_mapping, .runs_generated_code = on_generated_code});
    return files;
}

static void retire_ended(struct jit_files *files)
{
    size_t ended = 0, kept = 0;
    vector_each (process, &files->processes)
        ended += (*process)->has_ended && (*process)->dumps.count;
    for (size_t i = 0; i < files->processes.count; i++) {
        struct jit_process *process = files->processes.items[i];
        if (process->has_ended && (!process->dumps.count || ended-- > ENDED_LIMIT)) {
            jit_process_finish(process);
            jit_process_free(process);
        } else {
            files->processes.items[kept++] = process;
        }
    }
    files->processes.count = kept;
}

void jit_files_drain(struct jit_files *files, uint64_t horizon)
{
    vector_each (each, &files->processes) {
        struct jit_process *process = *each;
        bool had_ended = process->has_ended;
        jit_process_drain(process, files->drained, horizon);
        if (had_ended)
            continue;
        jit_process_delete_open_files(process);
        if (process->has_ended) {
            caused_files_delete_rest(&process->caused, &process->view);
            map_set(&files->running, process->view.pid, 0, 0);
        }
    }
    retire_ended(files);
    files->drained = horizon;
}

void jit_files_finish(struct jit_files *files)
{
    vector_each (process, &files->processes)
        jit_process_finish(*process);
}

void jit_files_free(struct jit_files *files)
{
    vector_each (process, &files->processes)
        jit_process_free(*process);
    vector_free(&files->processes);
    vector_free(&files->switches);
    map_free(&files->running);
    map_free(&files->has_own_program);
    free(files);
}
