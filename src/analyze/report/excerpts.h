/* Chooses how much of each piece of code an interactive view gets, and fills that in. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/report.h"

/* Needs the report's listed regions. It releases all code from the cache as it goes. */
void excerpts_add(struct report *report, struct analysis_cache *cache);
