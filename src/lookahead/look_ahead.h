/* Makes one walk from a snapshot, and sums up what it saw. docs/look-ahead.md describes the method. */
#pragma once

#include "lookahead/observe/counter_observer.h"
#include "lookahead/observe/predictor.h"
#include "lookahead/observe/sharing_observer.h"

/* What the walks in one process have learnt. Set `cache` up as block_cache.h says, and leave the rest as zeros. */
struct process_knowledge {
    struct block_cache cache;
    struct predictor predictor;
    struct touched_lines lines;
};

struct walk_request {
    const struct snapshot *snapshot;
    struct walk_space space;
    struct process_knowledge *knowledge;
    uint8_t stack_pointer;
    uint64_t instruction_limit;
    size_t first_reads; /* See walker_start. */
    /* Unless this is 0, the walk counts branches only from one step of the counter at this address to a later one. */
    uint64_t counter_address;
    bool seeks_counter; /* The walk may end once it has measured a counter that shorter walks cannot. */
    bool (*is_out_of_time)(void *context); /* It gets the space's context, and is asked between slices. */
    uint32_t era;                          /* Footprints start afresh whenever this changes. */
    bool has_many_samples;                 /* Code without samples near it is known to be cold. */
};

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
