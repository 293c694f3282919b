/* Runs the operations of one block. */
#pragma once

#include "lookahead/machine/machine.h"

struct block_exit {
    uint64_t target; /* This is where a jump goes, and where a branch goes if it is taken. */
    uint32_t origin; /* It is that of what decided the way. */
    uint8_t stop;    /* With WALK_UNKNOWN_BRANCH or WALK_UNKNOWN_TARGET, all else in the block has been done. */
    bool is_taken;
};

/* The last operation must be one that ends a block. */
struct block_exit machine_run(struct machine *machine, const struct micro_op *ops);
