#include "collect/jit/jit_process.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/os/system.h"

#include <errno.h>

enum { DUMP_LIMIT = 16, EAGER_DUMP_LOOKS = 20, DRAINS_PER_DUMP_LOOK = 8 };

static const char *why_unread(int number)
{
    if (number == ENOENT)
        return "it was deleted before hotasm could open it; keep it for a second longer";
    if (number == EPERM || number == ENOTDIR)
        return "it must be a regular file, not a link, that the process's user owns";
    if (number == EACCES)
        return "hotasm may not read it; run hotasm as the process's user, or as root";
    return number == EMFILE ? "hotasm has too many files open; raise ulimit -n" : strerror(number);
}

static void explain_unread_dump(const struct jit_process *process, const char *path, const char *why)
{
    writer_add_diagnostic(process->merger.writer, DIAGNOSTIC_UNKNOWN_CODE,
                          "The jitdump of process %u, %s, was not read, so its code has no names: %s.",
                          process->view.pid, path, why);
}

static struct jitdump_follower *find_dump(const struct jit_process *process, const char *path)
{
    vector_each (dump, &process->dumps)
        if (text_equal(dump->path, path))
            return dump;
    return NULL;
}

void jit_process_follow_dump(struct jit_process *process, int fd, const char *path)
{
    /* After an exec, the file of that name starts anew. */
    struct jitdump_follower follower = {.fd = fd, .path = string_copy(path)}, *same = find_dump(process, path);
    if (same) {
        jitdump_follower_free(same);
        *same = follower;
    } else if (process->dumps.count < DUMP_LIMIT) {
        vector_push(&process->dumps, follower);
    } else {
        explain_unread_dump(process, path, "the process has too many others; have it write only one");
        jitdump_follower_free(&follower);
    }
}

void jit_process_add_dump(struct jit_process *process, const struct mapping_event *mapping, const char *path)
{
    process_view_refresh(&process->view);
    if (!process->view.was_seen)
        process->view.own_pid = jitdump_pid_in_path(path);
    int fd = process_view_open_mapped(&process->view, path, mapping->inode), failure = errno;
    if (fd >= 0)
        jit_process_follow_dump(process, fd, path);
    else if (!find_dump(process, path))
        explain_unread_dump(process, path, why_unread(failure));
}

/* On macOS, a runtime may be unable to map its jitdump as executable, and then nothing announces the file. */
static void look_for_dump_by_name(struct jit_process *process)
{
    const struct jit_switch *cause = process->caused.cause;
    const char *chosen = cause && cause->dump_folder_variable ? getenv(cause->dump_folder_variable) : NULL;
    AUTO_FREE char *folder = realpath(chosen ? chosen : "/tmp", NULL);
    AUTO_FREE char *path = folder ? string_format("%s/jit-%u.dump", folder, process->view.own_pid) : NULL;
    int fd = path ? process_view_open_file(&process->view, path) : -1;
    if (fd >= 0)
        jit_process_follow_dump(process, fd, path);
}

/* A runtime opens its jitdump as it starts, so a process that has long had none is looked at less often. */
static bool is_due_for_a_look(struct jit_process *process)
{
    return process->was_sampled &&
           (++process->dumpless_drains < EAGER_DUMP_LOOKS || process->dumpless_drains % DRAINS_PER_DUMP_LOOK == 0);
}

/* A parent that has ended or called exec has lost its code, but a child that runs it has not. */
static void copy_code_from_heir(struct jit_process *process, size_t first)
{
    struct untimed_code *waiting = &process->merger.waiting;
    if (first >= waiting->loads.count)
        return;
    uint32_t heir = capture_process_code(process->merger.capture, process->view.pid)->jit.sampled_heir;
    AUTO(buffer_free) struct buffer copy = {0};
    for (size_t i = first; heir && i < waiting->loads.count; i++) {
        struct code_load *load = waiting->loads.items[i];
        if (load->bytes.size || !untimed_code_is_intact(waiting, load))
            continue;
        uint8_t *bytes = buffer_reserve(&copy, load->code.size);
        if (system_read_memory(heir, load->code.address, bytes, load->code.size))
            untimed_code_set_bytes(waiting, load, (struct bytes){.data = bytes, .size = load->code.size});
    }
}

void jit_process_drain(struct jit_process *process, uint64_t since, uint64_t horizon)
{
    /* This is asked first, so that what it wrote as it exited is read below. */
    bool had_ended = process->has_ended;
    process->has_ended = had_ended || !system_process_exists(process->view.pid);
    /* A mapping would have been seen by now. */
    if (!had_ended && !process->dumps.count && (process->has_ended || is_due_for_a_look(process)))
        look_for_dump_by_name(process);
    vector_each (dump, &process->dumps)
        jitdump_follower_drain(dump, &process->view, &process->merger, horizon);
    if (!had_ended)
        perf_map_follower_drain(&process->perf_map, &process->view, &process->merger, process->has_ended);
    size_t first_new = process->merger.waiting.timed;
    load_merger_date_untimed(&process->merger, MAX(since, process->in_program_at));
    copy_code_from_heir(process, first_new);
    if (process->has_ended)
        load_merger_deliver_untimed(&process->merger);
}

void jit_process_finish(struct jit_process *process)
{
    struct writer *writer = process->merger.writer;
    load_merger_deliver_untimed(&process->merger);
    const struct jit_switch *ours = process->caused.files & JIT_FILE_DUMP ? process->caused.cause : NULL;
    /* A pool's workers all end with a full buffer, which matters only where samples needed it. */
    if (!ours || process->was_sampled)
        vector_each (dump, &process->dumps)
            jitdump_follower_finish(dump, writer, process->perf_map.offset);
    perf_map_follower_finish(&process->perf_map, &process->view, writer);
    if (ours && ours->side_effect_message && process->dumps.count)
        writer_add_diagnostic(writer, DIAGNOSTIC_RUNTIME_ALTERED, "%s", ours->side_effect_message);
}

void jit_process_delete_open_files(struct jit_process *process)
{
    vector_each (dump, &process->dumps)
        caused_files_delete_dump(&process->caused, &process->view, dump->path, dump->reader.dump.is_from_v8);
    if (process->perf_map.fd >= 0)
        caused_files_delete_map(&process->caused, &process->view);
}

void jit_process_free(struct jit_process *process)
{
    caused_files_delete_rest(&process->caused, &process->view);
    vector_each (dump, &process->dumps)
        jitdump_follower_free(dump);
    vector_free(&process->dumps);
    perf_map_follower_free(&process->perf_map);
    load_merger_free(&process->merger);
    caused_files_free(&process->caused);
    process_view_close(&process->view);
    free(process);
}
