/* Makes one walk from a snapshot, and sums up what it saw. docs/look-ahead.md describes the method. */
#pragma once

#include "lookahead/observe/counter_observer.h"
#include "lookahead/walk_request.h"

struct walk_result {
    enum walk_stop stop;
    uint64_t instructions, guesses; /* These are since the last blind guess. */
    bool has_whole_steps;
    struct observations observations; /* They are empty if the walk cannot be trusted, and have no counters yet. */
    struct counter counters[COUNTER_LIMIT];
    size_t counter_count;
};

/* It holds the memory that one walk after another works in. */
struct look_ahead;

NEVER_NULL struct look_ahead *look_ahead_new(void);

/* The result belongs to `look_ahead`, and is valid until its next walk. It is NULL if no walk can start there. */
struct walk_result *look_ahead_walk(struct look_ahead *look_ahead, const struct walk_request *request);

void look_ahead_free(struct look_ahead *look_ahead);
void process_knowledge_free(struct process_knowledge *knowledge);
