#include "timer/mappings.h"

#include "timer/ring.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* For memory that is unmapped in a way that we do not see. */
#define MEMORY_SPAN 1000000000U

/* These buffers are on a signal's stack, which may be small. */
enum { KNOWN_LIMIT = 128, CHUNK_SIZE = 1024, LINE_LIMIT = 600, PAGE_SHIFT = 12, COUNT_BITS = 24 };

/* The first page and the count of pages in one word, so that threads need no lock. */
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

static uint64_t take_hex(const char **at)
{
    uint64_t value = 0;
    for (; (**at >= '0' && **at <= '9') || (**at >= 'a' && **at <= 'f'); ++*at)
        value = value * 16 + (uint64_t)(**at <= '9' ? **at - '0' : **at - 'a' + 10);
    ++*at;
    return value;
}

static bool send_if_covering(const char *line, size_t size, uint64_t address, uint64_t now)
{
    const char *at = line;
    uint64_t start = take_hex(&at), end = take_hex(&at);
    if (address < start || address >= end)
        return false;
    /* Sample times are rounded, and this must come before its sample. */
    struct timer_slot slot = {.time = now - 1000, .type = TIMER_MAPPING_START};
    uint64_t number = ring_claim((size + sizeof slot.text - 1) / sizeof slot.text);
    for (size_t sent = 0; sent < size; sent += sizeof slot.text, slot.type = TIMER_MAPPING_MORE) {
        memcpy(slot.text, line + sent, size - sent < sizeof slot.text ? size - sent : sizeof slot.text);
        ring_write(number++, &slot);
    }
    known[next_known++ % KNOWN_LIMIT] =
        start >> PAGE_SHIFT << COUNT_BITS | ((end - start) >> PAGE_SHIFT & ((1U << COUNT_BITS) - 1));
    return true;
}

void mappings_describe(uint64_t address, uint64_t now)
{
    if (now > forgotten_at + MEMORY_SPAN) {
        forgotten_at = now;
        mappings_forget();
    }
    int fd = is_known(address) ? -1 : open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    char chunk[CHUNK_SIZE], line[LINE_LIMIT] = {0};
    size_t length = 0;
    bool found = false;
    for (ssize_t size; !found && (size = read(fd, chunk, sizeof chunk)) > 0;) {
        for (ssize_t i = 0; i < size && !found; i++) {
            length -= length == sizeof line; /* A longer line is cut, and keeps its newline. */
            line[length++] = chunk[i];
            if (chunk[i] == '\n') {
                found = send_if_covering(line, length, address, now);
                length = 0;
            }
        }
    }
    close(fd);
}
