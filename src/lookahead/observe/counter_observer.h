/*
 * Finds the counters in a walk: registers and words of memory that one instruction steps by the same amount each time.
 * Samples then tell how fast a counter goes (see progress.h), and the walk tells how much work a step is.
 */
#pragma once

#include "lookahead/observe/tally.h"

enum { COUNTER_LIMIT = 10 };

struct work {
    uint64_t instructions, loads, stores, branches;
};

struct counter {
    struct observed_counter row;
    uint64_t place; /* This is its address in memory, or for a register the stack pointer where it is stepped. */
    int64_t step;   /* This is 0 if the walk did not know its value, so that it may not be a counter at all. */
    uint8_t slot;   /* This is SLOT_ZERO for a counter in memory. */
    uint8_t size;
};

struct counter_tally {
    const uint32_t *hint; /* This tells whose tally it is. */
    bool has_begun, is_broken, lacks_value;
    struct counter counter;
    uint64_t value;
    struct work first, last;
    double squares;
};

/* All zeros is empty. */
struct counter_observer {
    VECTOR(struct counter_tally) tallies;
    struct work done;
};

void counter_observer_clear(struct counter_observer *observer);
void counter_observer_add(struct counter_observer *observer, const struct walk_slice *slice);

/* Tells whether it has measured a counter whose steps are too long for any but a long walk to see. */
bool counter_observer_has_slow_counter(const struct counter_observer *observer);

/* Gives the counters that ran through most of the walk, those of the outermost loops first. Returns how many. */
size_t counter_observer_finish(struct counter_observer *observer, struct counter counters[COUNTER_LIMIT]);

void counter_observer_free(struct counter_observer *observer);
