#include "collect/jit/load_merger.h"

#include "base/clock.h"
#include "capture/os/system.h"

enum { BOOKKEEPING_SIZE = 512, WAITING_SIZE_LIMIT = 128 << 20 };

static size_t footprint_of(const struct code_load *load)
{
    return BOOKKEEPING_SIZE + strlen(load->code.name) + load->code.size + load->lines.size;
}

static bool take_memory(struct load_merger *merger, size_t size, size_t *memory_taken)
{
    if (size > *merger->memory_left) {
        writer_add_diagnostic(merger->writer, DIAGNOSTIC_UNKNOWN_CODE,
                              "Process %u described more code than hotasm holds in memory, so some has no name or a "
                              "stale one. Record a shorter run.",
                              merger->pid);
        return false;
    }
    *merger->memory_left -= size;
    *memory_taken += size;
    return true;
}

/* Returns no bytes if the process cannot be read, or has not written the code yet. */
static struct bytes copy_code(uint32_t pid, const struct code_record *code, struct buffer *copy)
{
    uint8_t *bytes = buffer_reserve(copy, code->size);
    bool is_there = system_read_memory(pid, code->address, bytes, code->size) &&
                    (bytes[0] || memcmp(bytes, bytes + 1, code->size - 1) != 0);
    return is_there ? (struct bytes){.data = bytes, .size = code->size} : (struct bytes){0};
}

static void deliver(struct load_merger *merger, uint32_t pid, const struct code_load *load)
{
    size_t before = map_get(&merger->footprints, load->code.address, pid), now = footprint_of(load);
    if (now > before && !take_memory(merger, now - before, &merger->memory_taken))
        return;
    map_set(&merger->footprints, load->code.address, pid, MAX(before, now));
    /* Nothing says when this code is unloaded, so a later read could show its successor's bytes as a patch. */
    capture_load(merger->capture, pid, load, false);
}

void load_merger_add_timed(struct load_merger *merger, uint32_t pid, const struct code_load *load)
{
    const struct code_record *code = &load->code;
    if (pid == merger->pid && merger->unmatched.count < WAITING_SIZE_LIMIT / BOOKKEEPING_SIZE)
        map_set(&merger->unmatched, code->address, code->size,
                map_get(&merger->unmatched, code->address, code->size) + 1);
    AUTO(buffer_free) struct buffer copy = {0};
    struct code_load whole = *load;
    whole.bytes = load->bytes.size ? load->bytes : copy_code(pid, code, &copy);
    deliver(merger, pid, &whole);
}

static bool match_with_timed(struct load_merger *merger, const struct code_record *code)
{
    uint64_t count = map_get(&merger->unmatched, code->address, code->size);
    if (count)
        map_set(&merger->unmatched, code->address, code->size, count - 1);
    return count;
}

void load_merger_add_untimed(struct load_merger *merger, const struct code_load *load)
{
    if (!match_with_timed(merger, &load->code) && take_memory(merger, footprint_of(load), &merger->waiting_memory))
        untimed_code_add(&merger->waiting, load);
}

void load_merger_date_untimed(struct load_merger *merger, uint64_t since)
{
    struct untimed_code *waiting = &merger->waiting;
    uint64_t now = clock_now();
    AUTO(buffer_free) struct buffer copy = {0};
    for (size_t i = waiting->timed; i < waiting->loads.count; i++) {
        struct code_load *load = waiting->loads.items[i];
        if (!load->bytes.size && untimed_code_is_intact(waiting, load))
            untimed_code_set_bytes(waiting, load, copy_code(merger->pid, &load->code, &copy));
    }
    untimed_code_seen(waiting, since, now);
    if (merger->waiting_memory > WAITING_SIZE_LIMIT)
        load_merger_deliver_untimed(merger);
}

void load_merger_deliver_untimed(struct load_merger *merger)
{
    *merger->memory_left += merger->waiting_memory;
    merger->waiting_memory = 0;
    vector_each (load, &merger->waiting.loads)
        if (!match_with_timed(merger, &(*load)->code))
            deliver(merger, merger->pid, *load);
    untimed_code_free(&merger->waiting);
}

void load_merger_free(struct load_merger *merger)
{
    *merger->memory_left += merger->memory_taken + merger->waiting_memory;
    map_free(&merger->footprints);
    map_free(&merger->unmatched);
    untimed_code_free(&merger->waiting);
}
