#include "collect/jit/described_code.h"

#include "base/clock.h"
#include "capture/os/system.h"

enum { BOOKKEEPING_SIZE = 512, WAITING_SIZE_LIMIT = 128 << 20 };

static size_t footprint_of(const struct code_load *load)
{
    return BOOKKEEPING_SIZE + strlen(load->code.name) + load->code.size + load->lines.size;
}

static bool take_room(struct described_code *described, size_t size, size_t *taken)
{
    if (size > *described->room) {
        writer_add_diagnostic(described->writer, "unknown-code",
                              "Process %u described more code than hotasm holds in memory, so some has no name or a "
                              "stale one. Record a shorter run.",
                              described->pid);
        return false;
    }
    *described->room -= size;
    *taken += size;
    return true;
}

/* Empty if the process cannot be read, or has not written the code yet. */
static struct bytes copy_code(uint32_t pid, const struct code_record *code, struct buffer *copy)
{
    uint8_t *bytes = buffer_reserve(copy, code->size);
    bool is_there = system_read_memory(pid, code->address, bytes, code->size) &&
                    (bytes[0] || memcmp(bytes, bytes + 1, code->size - 1) != 0);
    return is_there ? (struct bytes){bytes, code->size} : (struct bytes){0};
}

static void deliver(struct described_code *described, uint32_t pid, const struct code_load *load)
{
    size_t before = map_get(&described->footprints, load->code.address, pid), now = footprint_of(load);
    if (now > before && !take_room(described, now - before, &described->taken))
        return;
    map_set(&described->footprints, load->code.address, pid, MAX(before, now));
    /* Nothing says when this code is unloaded, so a later read could show its successor's bytes as a patch. */
    capture_load(described->capture, pid, load, false);
}

void described_code_add_timed(struct described_code *described, uint32_t pid, const struct code_load *load)
{
    const struct code_record *code = &load->code;
    if (pid == described->pid && described->unmatched.count < WAITING_SIZE_LIMIT / BOOKKEEPING_SIZE)
        map_set(&described->unmatched, code->address, code->size,
                map_get(&described->unmatched, code->address, code->size) + 1);
    AUTO(buffer_free) struct buffer copy = {0};
    struct code_load whole = *load;
    whole.bytes = load->bytes.size ? load->bytes : copy_code(pid, code, &copy);
    deliver(described, pid, &whole);
}

static bool match_with_timed(struct described_code *described, const struct code_record *code)
{
    uint64_t count = map_get(&described->unmatched, code->address, code->size);
    if (count)
        map_set(&described->unmatched, code->address, code->size, count - 1);
    return count;
}

void described_code_add_untimed(struct described_code *described, const struct code_load *load)
{
    if (!match_with_timed(described, &load->code) &&
        take_room(described, footprint_of(load), &described->waiting_taken))
        untimed_code_add(&described->waiting, load);
}

void described_code_settle(struct described_code *described, uint64_t since)
{
    struct untimed_code *waiting = &described->waiting;
    uint64_t now = clock_now();
    AUTO(buffer_free) struct buffer copy = {0};
    for (size_t i = waiting->timed; i < waiting->loads.count; i++) {
        struct code_load *load = waiting->loads.items[i];
        if (!load->bytes.size && untimed_code_is_intact(waiting, load))
            untimed_code_set_bytes(waiting, load, copy_code(described->pid, &load->code, &copy));
    }
    untimed_code_seen(waiting, since, now);
    if (described->waiting_taken > WAITING_SIZE_LIMIT)
        described_code_release(described);
}

void described_code_release(struct described_code *described)
{
    *described->room += described->waiting_taken;
    described->waiting_taken = 0;
    vector_each (load, &described->waiting.loads)
        if (!match_with_timed(described, &(*load)->code))
            deliver(described, described->pid, *load);
    untimed_code_free(&described->waiting);
}

void described_code_free(struct described_code *described)
{
    *described->room += described->taken + described->waiting_taken;
    map_free(&described->footprints);
    map_free(&described->unmatched);
    untimed_code_free(&described->waiting);
}
