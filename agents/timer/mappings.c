#include "timer/mappings.h"

#include "timer/ring.h"

#include <stdatomic.h>
#include <string.h>

/* Known mappings are forgotten after this long, because memory can be unmapped in ways that we do not see. */
#define MEMORY_SPAN 1000000000U

enum { KNOWN_LIMIT = 128, PAGE_SHIFT = 12, COUNT_BITS = 24 };

/* Each entry packs a mapping's first page and its count of pages into one word, so that threads need no lock. */
static _Atomic uint64_t known[KNOWN_LIMIT];
static _Atomic unsigned next_known;
static _Atomic uint64_t forgotten_at;

void mappings_forget(void)
{
    for (size_t i = 0; i < KNOWN_LIMIT; i++)
        known[i] = 0;
}

static bool is_known(uint64_t address)
{
    for (size_t i = 0; i < KNOWN_LIMIT; i++) {
        uint64_t range = atomic_load_explicit(&known[i], memory_order_acquire);
        if ((address >> PAGE_SHIFT) - (range >> COUNT_BITS) < (range & ((1U << COUNT_BITS) - 1)))
            return true;
    }
    return false;
}

void mappings_send(const char *line, size_t size, uint64_t start, uint64_t end, uint64_t now)
{
    /* Sample times are rounded, and this must come before its sample. */
    struct timer_slot slot = {.time = now - 1000, .type = TIMER_MAPPING_START};
    uint64_t number = ring_claim((size + sizeof slot.text - 1) / sizeof slot.text);
    for (size_t sent = 0; sent < size; sent += sizeof slot.text, slot.type = TIMER_MAPPING_MORE) {
        memcpy(slot.text, line + sent, size - sent < sizeof slot.text ? size - sent : sizeof slot.text);
        ring_write(number++, &slot);
    }
    known[next_known++ % KNOWN_LIMIT] =
        start >> PAGE_SHIFT << COUNT_BITS | ((end - start) >> PAGE_SHIFT & ((1U << COUNT_BITS) - 1));
}

void mappings_describe(uint64_t address, uint64_t now)
{
    if (now > forgotten_at + MEMORY_SPAN) {
        forgotten_at = now;
        mappings_forget();
    }
    if (!is_known(address))
        mappings_look_up(address, now);
}
