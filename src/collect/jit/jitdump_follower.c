#include "collect/jit/jitdump_follower.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <unistd.h>

/* The limit for one drain keeps a program that writes without end from holding up the samples. */
enum { READ_SIZE = 256 << 10, DRAIN_LIMIT = 256 << 20, MOVABLE_LIMIT = 1 << 20 };

/* The part of a file that was read last. */
struct file_window {
    int fd;
    size_t read_ahead;
    struct buffer bytes;
    uint64_t start, read_time;
    bool reaches_end;
};

/* The state of one call of jitdump_follower_drain. */
struct jitdump_drain {
    struct jitdump_follower *follower;
    const struct process_view *view;
    struct load_merger *merger;
    uint64_t horizon;
    struct file_window window;
};

/* Once the file's end has been seen, it is not read again: what is appended after that is for the next drain. */
static struct bytes window_bytes_at(void *context, uint64_t offset, size_t size)
{
    struct file_window *window = context;
    if (!window->reaches_end && offset + size > window->start + window->bytes.size) {
        size = MAX(size, window->read_ahead);
        window->bytes.size = 0;
        ssize_t got = pread(window->fd, buffer_reserve(&window->bytes, size), size, (off_t)offset);
        window->bytes.size = (size_t)MAX(got, 0);
        window->start = offset;
        window->read_time = clock_now();
        window->reaches_end = window->bytes.size < size;
    }
    size_t passed = offset - window->start;
    return (struct bytes){.data = window->bytes.data + passed, .size = window->bytes.size - passed};
}

static bool is_on_our_clock(const struct jitdump_drain *drain, uint64_t time)
{
    return !drain->follower->reader.dump.counts_cycles && time && time >= drain->view->started &&
           time <= drain->window.read_time;
}

/* A child's pid means something to us only if its parent's does. */
static uint32_t pid_of(const struct jitdump_drain *drain, const struct jitdump_entry *entry)
{
    const struct process_view *view = drain->view;
    bool is_ours = view->own_pid == view->pid && drain->follower->reader.dump.pid == view->pid;
    return is_ours && entry->pid && entry->pid <= INT32_MAX ? entry->pid : view->pid;
}

static void deliver_load(const struct jitdump_drain *drain, const struct jitdump_entry *entry, uint64_t offset)
{
    struct jitdump_follower *follower = drain->follower;
    follower->loads++;
    if (follower->load_offsets.count < MOVABLE_LIMIT)
        map_set(&follower->load_offsets, entry->load.code.address, 0, offset);
    if (is_on_our_clock(drain, entry->time)) {
        load_merger_add_timed(drain->merger, pid_of(drain, entry), &entry->load);
        return;
    }
    if (!follower->has_foreign_clock)
        writer_add_diagnostic(drain->merger->writer, DIAGNOSTIC_CLOCK_MISMATCH,
                              "The times in %s are not on hotasm's clock, so its code is placed by when hotasm read of "
                              "it. Have the runtime use CLOCK_MONOTONIC, in the same time namespace as hotasm.",
                              follower->path);
    follower->has_foreign_clock = true;
    load_merger_add_untimed(drain->merger, &entry->load);
}

/* A move names only addresses, so the load is read again. The bytes come from the process: moving relocates them. */
static void deliver_move(const struct jitdump_drain *drain, const struct jitdump_entry *move)
{
    struct jitdump_follower *follower = drain->follower;
    uint64_t offset = map_get(&follower->load_offsets, move->move.from, 0);
    AUTO(jitdump_reader_free) struct jitdump_reader again = {.dump = {.has_header = true}, .offset = offset};
    struct file_window window = {.fd = follower->fd};
    const struct jitdump_input input = {.bytes_at = window_bytes_at, .context = &window};
    struct jitdump_entry entry;
    if (offset && jitdump_reader_next(&again, &input, &entry) == JITDUMP_PARSED && entry.kind == JITDUMP_LOAD &&
        move->move.to + entry.load.code.size >= move->move.to) {
        map_set(&follower->load_offsets, move->move.from, 0, 0);
        if (is_on_our_clock(drain, move->time))
            capture_unload(drain->merger->capture, pid_of(drain, move), move->move.from, move->time);
        entry.time = entry.load.code.time = move->time;
        entry.load.code.address = move->move.to;
        entry.load.bytes = (struct bytes){0};
        deliver_load(drain, &entry, offset);
    }
    buffer_free(&window.bytes);
}

static void explain_damage(const struct jitdump_follower *follower, struct writer *writer)
{
    writer_add_diagnostic(writer, DIAGNOSTIC_DAMAGED,
                          "%s is damaged at byte %s: %s. hotasm used the %s piece%s of code before that, and any "
                          "that are intact after it; the rest has no name or a stale one. Check that its disk has "
                          "room, and that no forked child writes to it too.",
                          follower->path, text_count(follower->reader.entry_offset).text, follower->reader.dump.problem,
                          text_count(follower->loads).text, plural(follower->loads));
}

static struct bytes bytes_at(void *context, uint64_t offset, size_t size)
{
    struct jitdump_drain *drain = context;
    return window_bytes_at(&drain->window, offset, size);
}

/* A record must wait while samples from before it are still to come. */
static bool must_wait(void *context, uint64_t time)
{
    const struct jitdump_drain *drain = context;
    return is_on_our_clock(drain, time) && time > drain->horizon;
}

void jitdump_follower_drain(struct jitdump_follower *follower, const struct process_view *view,
                            struct load_merger *merger, uint64_t horizon)
{
    struct jitdump_drain drain = {.follower = follower,
                                  .view = view,
                                  .merger = merger,
                                  .horizon = horizon,
                                  .window = {.fd = follower->fd, .read_ahead = READ_SIZE}};
    const struct jitdump_input input = {.bytes_at = bytes_at, .must_wait = must_wait, .context = &drain};
    for (uint64_t limit = follower->reader.offset + DRAIN_LIMIT; follower->reader.offset < limit;) {
        struct jitdump_entry entry;
        enum jitdump_status status = jitdump_reader_next(&follower->reader, &input, &entry);
        follower->is_torn = status == JITDUMP_INCOMPLETE;
        if (status == JITDUMP_INCOMPLETE || status == JITDUMP_END)
            break;
        if (status == JITDUMP_CORRUPT)
            explain_damage(follower, merger->writer);
        else if (entry.kind == JITDUMP_LOAD)
            deliver_load(&drain, &entry, follower->reader.entry_offset);
        else if (entry.kind == JITDUMP_MOVE)
            deliver_move(&drain, &entry);
    }
    buffer_free(&drain.window.bytes);
}

void jitdump_follower_finish(const struct jitdump_follower *follower, struct writer *writer, bool has_perf_map)
{
    if (follower->is_torn && has_perf_map)
        writer_add_diagnostic(writer, DIAGNOSTIC_COARSE_DEBUG_INFO,
                              "The runtime had not written the end of %s, so its newest code comes from its perf map "
                              "and has no source lines. To have them, record until the program exits by itself.",
                              follower->path);
    else if (follower->is_torn)
        writer_add_diagnostic(
            writer, DIAGNOSTIC_TRUNCATED,
            "%s ends in the middle of a record, at byte %s. hotasm used the %s piece%s of code "
            "before that; later code has no name or a stale one. Runtimes buffer this file, so record "
            "until the program exits by itself, and check that its disk has room.",
            follower->path, text_count(follower->reader.offset).text, text_count(follower->loads).text,
            plural(follower->loads));
}

void jitdump_follower_free(struct jitdump_follower *follower)
{
    file_close(&follower->fd);
    free(follower->path);
    jitdump_reader_free(&follower->reader);
    map_free(&follower->load_offsets);
}
