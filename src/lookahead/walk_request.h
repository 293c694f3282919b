/* All that one walk is given. */
#pragma once

#include "lookahead/observe/predictor.h"
#include "lookahead/observe/sharing_observer.h"

/* What the walks in one process have learnt. Set `cache` up as block_cache.h says, and leave the rest as zeros. */
struct process_knowledge {
    struct block_cache cache;
    struct predictor predictor;
    struct touched_lines lines;
    struct map returns; /* By return address, this tells how often a lost walk has gone on from there, and how well. */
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
    bool (*let_run)(void *context); /* It waits a moment for the program, or returns false if it has waited enough. */
    /*
     * Gives the registers of the snapshot's caller with this number, from 0, or NULL. They are valid until number 0 is
     * asked for again. It gets the space's context.
     */
    const struct thread_registers *(*caller)(void *context, const struct snapshot *snapshot, size_t number);
    double flatness;       /* This share of the recent samples fell in code that had had next to none. */
    uint32_t era;          /* Footprints start afresh whenever this changes. */
    bool has_many_samples; /* Code without samples near it is known to be cold. */
};
