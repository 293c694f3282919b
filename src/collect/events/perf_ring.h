/* The ring buffer through which the kernel hands over one CPU's records. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

struct perf_ring {
    struct perf_event_mmap_page *control; /* This is NULL while the ring is not mapped. */
    size_t size;                          /* This is the size of the data, without the control page. */
};

/* Maps an event's ring, and returns 0 or an errno. `size` must be a power of two, and at least a page. */
int perf_ring_map(struct perf_ring *ring, int fd, size_t size);

/*
 * Moves all the records in the ring to the end of `out`, and returns where they now are. Samples end in a copy of the
 * stack that has room for `stack_size` bytes, unless that is 0, and the part that the kernel left empty is dropped.
 */
struct bytes perf_ring_take(struct perf_ring *ring, size_t stack_size, struct buffer *out);

/* Returns how many bytes wait in the ring. */
size_t perf_ring_used(const struct perf_ring *ring);

bool perf_ring_is_nearly_full(const struct perf_ring *ring);

void perf_ring_unmap(struct perf_ring *ring);
