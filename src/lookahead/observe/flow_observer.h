/* Counts where a walk went: its runs of instructions, the outcomes of its branches, and the targets of its calls. */
#pragma once

#include "lookahead/observe/predictor.h"
#include "lookahead/observe/tally.h"

struct run_tally {
    struct code_block *block;
    uint64_t count;
};

struct branch_tally {
    struct site *site;
    uint32_t count, taken, judged, missed;
    uint32_t stale_inputs, last_origin, target_count;
};

struct target_tally {
    struct site *site;
    uint64_t target, receiver, count;
    bool is_jump;
};

/* All zeros is empty. */
struct flow_observer {
    VECTOR(struct run_tally) runs;
    VECTOR(struct branch_tally) branches;
    VECTOR(struct target_tally) targets;
    struct map target_numbers;
    /* This is a call whose target has yet to come out of the stubs. */
    struct pending_call {
        struct walk_event event;
        bool is_dispatched;
    } pending;
};

void flow_observer_clear(struct flow_observer *observer);

/*
 * Give a predictor for the first slice only. It is slow, and only that slice can tell whether a branch depends on
 * memory that has been overwritten.
 */
void flow_observer_add(struct flow_observer *observer, const struct walk_slice *slice, struct walker *walker,
                       struct predictor *predictor);

void flow_observer_finish(struct flow_observer *observer, const struct walk_space *space, struct observations *out);

void flow_observer_free(struct flow_observer *observer);
