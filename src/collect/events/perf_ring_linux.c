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

bool perf_ring_is_nearly_full(const struct perf_ring *ring)
{
    return ring->control &&
           __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) - ring->control->data_tail > ring->size / 4 * 3;
}

struct bytes perf_ring_take(struct perf_ring *ring, struct buffer *out)
{
    if (!ring->control)
        return (struct bytes){0};
    const uint8_t *data = (const uint8_t *)ring->control + getpagesize();
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE), tail = ring->control->data_tail;
    size_t start = tail % ring->size, size = MIN(head - tail, ring->size), before_wrap = MIN(size, ring->size - start);
    buffer_add(out, data + start, before_wrap);
    buffer_add(out, data, size - before_wrap);
    __atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
    return (struct bytes){.data = size ? out->data + out->size - size : NULL, .size = size};
}

void perf_ring_unmap(struct perf_ring *ring)
{
    if (ring->control)
        munmap(ring->control, (size_t)getpagesize() + ring->size);
    ring->control = NULL;
}
