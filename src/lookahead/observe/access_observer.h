/* Finds the pattern in the addresses of each instruction that loads or stores. One slice is enough for that. */
#pragma once

#include "lookahead/observe/footprint.h"
#include "lookahead/observe/tally.h"

enum { SEEN_LINE_BITS = 1 << 19 };

struct access_tally {
    struct site *site;
    struct observed_access row;
    uint64_t last, low, high;
    uint32_t last_number, votes, seen, chain_checks;
    uint32_t spread; /* This is its index among the spreads, plus 1, or 0. */
    uint8_t size;
};

/* All zeros is empty. */
struct access_observer {
    VECTOR(struct access_tally) tallies;
    VECTOR(struct access_spread) spreads;
    uint8_t seen_lines[SEEN_LINE_BITS / 8];
};

/* Replaces what it had. */
void access_observer_take(struct access_observer *observer, const struct walk_slice *slice,
                          const struct walk_space *space);

/* See footprint_estimate for `arena` and `era`. */
void access_observer_finish(struct access_observer *observer, struct arena *arena, uint32_t era,
                            struct observations *out);

void access_observer_free(struct access_observer *observer);
