/* Fills in the report's tables of origins, methods, compilations, innermost methods and lines. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/report.h"

/* Adds one piece of code's samples. `rows` is an index that the caller keeps from one call to the next. */
void tables_add(struct report *report, struct map *rows, struct analysis_cache *cache,
                const struct decoded_code *decoded);

void tables_sort(struct report *report);
