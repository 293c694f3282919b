/* Compares what the two sides cost, in all, by kind of time and by method, each with its confidence interval. */
#pragma once

#include "analyze/diff/diff_runs.h"

/* It may rename the runs' methods, so that those that were only renumbered match. */
void diff_costs_add(struct diff *diff, run_vector runs[SIDE_COUNT]);
