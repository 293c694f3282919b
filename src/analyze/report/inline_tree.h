/* What one compilation inlined, with the samples that are blamed on each call. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/report.h"

/* The tree is in the report's arena. Calls without samples are left out. */
struct inline_tree inline_tree_of(struct report *report, struct analysis_cache *cache, const struct code *code);
