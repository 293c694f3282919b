/*
 * Checks that two listings with the same instructions also connect them in the same way: each takes the same values,
 * whatever registers hold them, and each branch goes to the same place. Of the values that come into a loop, it
 * compares the constants and symbols, and in native code the arguments. Other such values are taken for the same.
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
 * Without the maker's semantics or the code's bytes, only the branches are checked.
 */
size_t wiring_find_difference(const pair_vector *pairs, const struct key_maker *maker,
                              const struct diff_subject subjects[SIDE_COUNT]);
