#include "collect/events/perf_ring.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

int perf_ring_map(struct perf_ring *ring, int fd, size_t size)
{
    void *memory = mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return errno;
    *ring = (struct perf_ring){.control = memory, .size = size};
    return 0;
}

size_t perf_ring_used(const struct perf_ring *ring)
{
    if (!ring->control)
        return 0;
    uint64_t tail = __atomic_load_n(&ring->control->data_tail, __ATOMIC_ACQUIRE);
    return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) - tail;
}

bool perf_ring_is_nearly_full(const struct perf_ring *ring)
{
    return perf_ring_used(ring) > ring->size / 4 * 3;
}

/* Records are aligned to words, so no word wraps around the end. */
static const void *at_position(const struct perf_ring *ring, uint64_t position)
{
    return (const uint8_t *)ring->control + getpagesize() + (position & (ring->size - 1));
}

static void copy_out(const struct perf_ring *ring, uint64_t position, size_t size, struct buffer *out)
{
    size_t before_wrap = MIN(size, ring->size - position % ring->size);
    buffer_add(out, at_position(ring, position), before_wrap);
    buffer_add(out, at_position(ring, 0), size - before_wrap);
}

/* The copy has its room before it, and the size of its filled part after it. Returns the record's size in the ring. */
static size_t take_record(const struct perf_ring *ring, uint64_t position, size_t stack_size, struct buffer *out)
{
    struct perf_event_header header = *(const struct perf_event_header *)at_position(ring, position);
    size_t size = MAX(header.size, sizeof header), start = out->size, word = sizeof(uint64_t);
    size_t before_room = size - stack_size - 2 * word;
    if (header.type != PERF_RECORD_SAMPLE || size < stack_size + 3 * word ||
        *(const uint64_t *)at_position(ring, position + before_room) != stack_size) {
        copy_out(ring, position, size, out);
        return size;
    }
    uint64_t filled = MIN(*(const uint64_t *)at_position(ring, position + size - word), stack_size);
    uint64_t room = MAX((filled + word - 1) / word * word, word);
    copy_out(ring, position, before_room + word + room, out);
    buffer_add(out, &filled, word);
    header.size = (uint16_t)(out->size - start);
    memcpy(out->data + start, &header, sizeof header);
    memcpy(out->data + start + before_room, &room, word);
    return size;
}

struct bytes perf_ring_take(struct perf_ring *ring, size_t stack_size, struct buffer *out)
{
    size_t size = MIN(perf_ring_used(ring), ring->size), start = out->size;
    if (!size)
        return (struct bytes){0};
    uint64_t tail = ring->control->data_tail;
    if (!stack_size)
        copy_out(ring, tail, size, out);
    for (size_t taken = 0; stack_size && taken < size;)
        taken += take_record(ring, tail + taken, stack_size, out);
    __atomic_store_n(&ring->control->data_tail, tail + size, __ATOMIC_RELEASE);
    return (struct bytes){.data = out->data + start, .size = out->size - start};
}

void perf_ring_unmap(struct perf_ring *ring)
{
    if (ring->control)
        munmap(ring->control, (size_t)getpagesize() + ring->size);
    ring->control = NULL;
}
