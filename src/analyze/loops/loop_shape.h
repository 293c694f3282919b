/* Tells whether a loop is vectorised, and how often it is unrolled. */
#pragma once

#include "analyze/code/code_analysis.h"

/*
 * Sets the loop's `vector_bits` and `unroll`. `number` is the index of an innermost loop in the flow graph, and
 * `instructions` are its own, without the slow paths.
 */
void loop_find_shape(struct hot_loop *loop, const struct code_analysis *analysis, uint32_t number,
                     const uint32_t *instructions, size_t count);
