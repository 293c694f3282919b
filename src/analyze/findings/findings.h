/* Runs the rules of findings, and keeps what is worth telling. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/report.h"

/* The report must have its tables and loops, and the cache must still hold all hot code. Texts go into `arena`. */
struct findings findings_find(const struct report *report, struct analysis_cache *cache, struct arena *arena);
