/* Describes the loops of a piece of code: their samples, their nesting, their lines and their shapes. */
#pragma once

#include "analyze/code/code_analysis.h"
#include "analyze/source/code_frames.h"

/* Returns an array in `arena` with an entry for each loop of the flow graph, in its order. They have no numbers yet. */
NEVER_NULL struct hot_loop *loops_describe(const struct code_analysis *analysis, struct code_frames *frames,
                                           struct arena *arena);
