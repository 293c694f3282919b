/* Totals the time by field, allocated class, checked class and call site. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/report.h"

/*
 * Adds the pieces of one code. `analysis` may be NULL. `numbers` is an index
 * that the caller keeps from one call to the next.
 */
void subjects_add(struct report *report, struct map *numbers, struct analysis_cache *cache,
                  const struct code_analysis *analysis, const time_piece_vector *pieces);

void subjects_sort(struct report *report);
