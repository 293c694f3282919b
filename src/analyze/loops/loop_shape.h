/* Tells whether a loop is vectorised, and how often it is unrolled. */
#pragma once

#include "analyze/code/code_analysis.h"

/* Sets `vector_bits` and `unroll`. `body` is the usual path of the innermost loop that has this index in the graph. */
void loop_find_shape(struct hot_loop *loop, const struct code_analysis *analysis, uint32_t number, const uint32_t *body,
                     size_t count);
