/* Groups blocked time by the line of the program's own code that waited, and names the Java lock that it waited for. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/report.h"

/* Fills in the report's `waits`. If the report has the blames of paths, a lock becomes their innermost frame. */
void waits_add(struct report *report, struct analysis_cache *cache);

/* Returns the line, the call and the lock of one path of waits. */
struct wait_row wait_row_of(struct analysis_cache *cache, const struct call_path *path);
