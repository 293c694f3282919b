/* The ring buffer through which the kernel hands over one CPU's records. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

struct perf_ring {
    struct perf_event_mmap_page *control; /* NULL while unmapped. */
    size_t size;                          /* Of the data. */
};

/* `size` is a power of two, and at least a page. Returns 0 or an errno. */
int perf_ring_map(struct perf_ring *ring, int fd, size_t size);

/* Moves all that is there, whole records, to the end of `out`. */
void perf_ring_take(struct perf_ring *ring, struct buffer *out);

bool perf_ring_is_nearly_full(const struct perf_ring *ring);

void perf_ring_unmap(struct perf_ring *ring);
