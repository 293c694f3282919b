/*
 * Checks that two listings with the same instructions also connect them in the same way: each takes the same values,
 * whatever registers hold them, and each branch goes to the same place.
 */
#pragma once

#include "analyze/diff/instruction_keys.h"

/* An instruction that only one side has is NULL on the other. */
struct compared_pair {
    const struct compared_instruction *sides[SIDE_COUNT];
};

typedef VECTOR(struct compared_pair) pair_vector;

/*
 * Returns the index of the first pair that is connected differently, or SIZE_MAX. Only copies may lack a counterpart.
 * Without `semantics`, only the branches are checked.
 */
size_t wiring_find_difference(const pair_vector *pairs, const struct semantics *semantics, bool is_loop);
