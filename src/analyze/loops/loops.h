/* Describes the loops of a piece of code: their samples, their nesting, their lines and their shapes. */
#pragma once

#include "analyze/code/code_analysis.h"
#include "analyze/source/code_frames.h"

/* Returns one for each loop of the analysis's graph, in that order, in `arena`. They have no numbers yet. */
NEVER_NULL struct hot_loop *loops_describe(const struct code_analysis *analysis, struct code_frames *frames,
                                           struct arena *arena);
