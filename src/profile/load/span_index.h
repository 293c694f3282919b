/* Address ranges that each came into being at some time, and may overlap. Finds those around a moment. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

struct span {
    uint64_t start, end, time;
    void *value;
    size_t order; /* Among spans of one time, the one that was added later counts as later. */
};

/* All zeros is empty. Add all spans before the first search. */
struct span_index {
    VECTOR(struct span) spans;
    VECTOR(uint64_t) edges;
    size_t *node_starts;
    uint32_t *members;
};

void span_index_add(struct span_index *index, uint64_t start, uint64_t size, uint64_t time, void *value);

struct span_pair {
    const struct span *latest; /* It is the last to cover the address at or before the time, or NULL. */
    const struct span *next;   /* It is the first to cover the address afterwards, or NULL. */
};

struct span_pair span_index_find(struct span_index *index, uint64_t address, uint64_t time);

void span_index_free(struct span_index *index);
