/* Who calls a region: its samples, grouped by the few callers that lead back to the program's own code. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/region.h"

/* Fills in the region's `callers`, whose tallies go in `arena`. */
void callers_find(struct analysis_cache *cache, struct arena *arena, struct region *region);
