#include "collect/jit/jitdump_follower.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <unistd.h>

/* The limit for one drain keeps a program that writes without end from holding up the samples. */
enum { READ_SIZE = 256 << 10, DRAIN_LIMIT = 256 << 20, MOVABLE_LIMIT = 1 << 20 };

struct reading {
    struct jitdump_follower *follower;
    const struct process_view *view;
    struct described_code *described;
    uint64_t horizon, now;
};

static struct bytes read_at(int fd, uint64_t offset, size_t size, struct buffer *space)
{
    uint8_t *data = buffer_reserve(space, size);
    ssize_t got = pread(fd, data, size, (off_t)offset);
    return (struct bytes){data, (size_t)MAX(got, 0)};
}

static bool is_on_our_clock(const struct reading *reading, uint64_t time)
{
    return !reading->follower->dump.counts_cycles && time && time >= reading->view->started && time <= reading->now;
}

/* A child's pid means something to us only if its parent's does. */
static uint32_t pid_of(const struct reading *reading, const struct jitdump_entry *entry)
{
    const struct process_view *view = reading->view;
    bool is_ours = view->own_pid == view->pid && reading->follower->dump.pid == view->pid;
    return is_ours && entry->pid && entry->pid <= INT32_MAX ? entry->pid : view->pid;
}

static void deliver_load(const struct reading *reading, const struct jitdump_entry *entry, uint64_t offset)
{
    struct jitdump_follower *follower = reading->follower;
    follower->loads++;
    if (follower->load_offsets.count < MOVABLE_LIMIT)
        map_set(&follower->load_offsets, entry->load.code.address, 0, offset);
    if (is_on_our_clock(reading, entry->time)) {
        described_code_add_timed(reading->described, pid_of(reading, entry), &entry->load);
        return;
    }
    if (!follower->has_foreign_clock)
        writer_add_diagnostic(reading->described->writer, "clock-mismatch",
                              "The times in %s are not on hotasm's clock, so its code is placed by when hotasm read of "
                              "it. Have the runtime use CLOCK_MONOTONIC, in the same time namespace as hotasm.",
                              follower->path);
    follower->has_foreign_clock = true;
    described_code_add_untimed(reading->described, &entry->load);
}

/* A move names only addresses, so the load is read again. The bytes come from the process: moving relocates them. */
static void deliver_move(const struct reading *reading, const struct jitdump_entry *move)
{
    struct jitdump_follower *follower = reading->follower;
    uint64_t offset = map_get(&follower->load_offsets, move->move.from, 0);
    AUTO(jitdump_free) struct jitdump again = {.has_header = true};
    AUTO(buffer_free) struct buffer space = {0};
    struct jitdump_entry entry = {0};
    enum jitdump_status status = offset ? JITDUMP_INCOMPLETE : JITDUMP_END;
    for (size_t size = 4096; status == JITDUMP_INCOMPLETE && size <= JITDUMP_RECORD_LIMIT; size *= 2)
        status = jitdump_parse(&again, read_at(follower->fd, offset, size, &space), &entry);
    if (status != JITDUMP_PARSED || entry.kind != JITDUMP_LOAD || move->move.to + entry.load.code.size < move->move.to)
        return;
    map_set(&follower->load_offsets, move->move.from, 0, 0);
    if (is_on_our_clock(reading, move->time))
        capture_unload(reading->described->capture, pid_of(reading, move), move->move.from, move->time);
    entry.time = entry.load.code.time = move->time;
    entry.load.code.address = move->move.to;
    entry.load.bytes = (struct bytes){0};
    deliver_load(reading, &entry, offset);
}

static void note_damage(struct jitdump_follower *follower, struct writer *writer)
{
    if (!follower->has_damage)
        writer_add_diagnostic(writer, "damaged",
                              "%s is damaged at byte %s: %s. hotasm used the %s piece%s of code before that, and any "
                              "that are intact after it; the rest has no name or a stale one. Check that its disk has "
                              "room, and that no forked child writes to it too.",
                              follower->path, text_count(follower->offset).text, follower->dump.problem,
                              text_count(follower->loads).text, plural(follower->loads));
    follower->has_damage = follower->is_in_damage = true;
    follower->is_abandoned = !follower->dump.has_header;
}

static struct bytes advance(struct jitdump_follower *follower, struct bytes input, size_t size)
{
    follower->offset += size;
    return (struct bytes){input.data + size, input.size - size};
}

/* JITDUMP_END also stands for a record that must wait, since samples from before it are still to come. */
static enum jitdump_status deliver_records(const struct reading *reading, struct bytes input)
{
    struct jitdump_follower *follower = reading->follower;
    while (input.size && !follower->is_abandoned) {
        if (follower->is_in_damage) {
            size_t skip;
            follower->is_in_damage = !jitdump_find_load(&follower->dump, input, &skip);
            input = advance(follower, input, skip);
            if (follower->is_in_damage)
                return JITDUMP_CORRUPT;
        }
        uint64_t time = jitdump_next_time(&follower->dump, input);
        if (is_on_our_clock(reading, time) && time > reading->horizon)
            return JITDUMP_END;
        struct jitdump_entry entry;
        enum jitdump_status status = jitdump_parse(&follower->dump, input, &entry);
        if (status == JITDUMP_END || status == JITDUMP_INCOMPLETE)
            return status;
        if (status == JITDUMP_CORRUPT)
            note_damage(follower, reading->described->writer);
        else if (entry.kind == JITDUMP_LOAD)
            deliver_load(reading, &entry, follower->offset);
        else if (entry.kind == JITDUMP_MOVE)
            deliver_move(reading, &entry);
        input = advance(follower, input, status == JITDUMP_CORRUPT ? 1 : entry.size);
    }
    return JITDUMP_PARSED;
}

void jitdump_follower_drain(struct jitdump_follower *follower, const struct process_view *view,
                            struct described_code *described, uint64_t horizon)
{
    AUTO(buffer_free) struct buffer space = {0};
    uint64_t limit = follower->offset + DRAIN_LIMIT;
    for (size_t size = READ_SIZE; !follower->is_abandoned && follower->offset < limit;) {
        uint64_t start = follower->offset;
        struct bytes input = read_at(follower->fd, start, size, &space);
        enum jitdump_status status =
            deliver_records(&(struct reading){follower, view, described, horizon, clock_now()}, input);
        follower->is_torn = status == JITDUMP_INCOMPLETE;
        if (status == JITDUMP_END || input.size < size)
            return;
        size *= follower->offset == start ? 2 : 1;
    }
}

void jitdump_follower_finish(const struct jitdump_follower *follower, struct writer *writer, bool has_perf_map)
{
    if (follower->is_torn && has_perf_map)
        writer_add_diagnostic(writer, "coarse-debug-info",
                              "The runtime had not written the end of %s, so its newest code comes from its perf map "
                              "and has no source lines. To have them, record until the program exits by itself.",
                              follower->path);
    else if (follower->is_torn)
        writer_add_diagnostic(
            writer, "truncated",
            "%s ends in the middle of a record, at byte %s. hotasm used the %s piece%s of code "
            "before that; later code has no name or a stale one. Runtimes buffer this file, so record "
            "until the program exits by itself, and check that its disk has room.",
            follower->path, text_count(follower->offset).text, text_count(follower->loads).text,
            plural(follower->loads));
}

void jitdump_follower_free(struct jitdump_follower *follower)
{
    file_close(&follower->fd);
    free(follower->path);
    jitdump_free(&follower->dump);
    map_free(&follower->load_offsets);
}
