/* Turns the sums of look-ahead's walks into the figures of each instruction, where they are sure enough. */
#pragma once

#include "analyze/code/code_analysis.h"

/* Sets the facts' `observed`, in `arena`. */
void observed_instructions_find(struct code_analysis *analysis, struct arena *arena);
