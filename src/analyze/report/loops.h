/* The loops of a piece of code: their shares, their nesting and their shapes. */
#pragma once

#include "analyze/idioms/insight.h"
#include "analyze/report/report.h"

/* One for each loop of the insight's graph, in that order, in the profile's arena. They have no numbers yet. */
NEVER_NULL struct hot_loop *loops_describe(struct report *report, const struct insight *insight);

/* Adds those with samples of their own to the report. */
void loops_add(struct report *report, const struct insight *insight);

/* Puts the hottest first, and numbers them. */
void loops_sort(struct report *report);

/* Sets `vector_bits` and `unroll`, from the instructions of an innermost loop's usual path. */
void loop_find_shape(struct hot_loop *loop, const struct insight *insight, uint32_t number, const uint32_t *body,
                     size_t count);
