/* Estimates over how many bytes of memory one instruction's accesses spread, from the little that each walk sees. */
#pragma once

#include "base/arena.h"
#include "lookahead/machine/micro_op.h"

enum { FOOTPRINT_POINTS = 32 };

/* What one walk saw of the instruction. */
struct access_spread {
    uint64_t points[FOOTPRINT_POINTS + 2]; /* These are some of its addresses, the least and the greatest among them. */
    size_t point_count;
    uint64_t new_lines, distinct_lines, size;
    bool is_regular;
};

/*
 * Returns 0 if more walks are needed. The site remembers where recent walks were, in `arena`, for as long as `era`
 * stays the same.
 */
uint64_t footprint_estimate(struct site *site, struct access_spread *spread, struct arena *arena, uint32_t era);
