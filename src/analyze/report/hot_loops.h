/* Fills in the report's table of loops. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/report.h"

/* Adds the loops of one piece of code that have samples of their own. */
void hot_loops_add(struct report *report, const struct code_analysis *analysis);

/* Puts the hottest first, and numbers them. */
void hot_loops_sort(struct report *report);

/* Sets the `mca` of the hottest innermost loops. */
void hot_loops_ask_llvm_mca(struct report *report, struct analysis_cache *cache);
