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

/* Moves all the records in the ring to the end of `out`, and returns where they now are. */
struct bytes perf_ring_take(struct perf_ring *ring, struct buffer *out);

bool perf_ring_is_nearly_full(const struct perf_ring *ring);

void perf_ring_unmap(struct perf_ring *ring);
