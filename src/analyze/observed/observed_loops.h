/* Finds, from look-ahead's walks, how often each loop turns, by which paths, and how long a turn takes. */
#pragma once

#include "analyze/code/code_analysis.h"

/* Sets the loops' `observed`, in `arena`. The instructions must have theirs. */
void observed_loops_find(struct code_analysis *analysis, const struct profile *profile, struct arena *arena);
