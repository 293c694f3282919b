/* Builds the report model from a profile. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/report.h"

/* What the cache still holds when the report is built. To save memory, code is released as early as this allows. */
enum cache_use {
    CACHE_FOR_REPORT_ONLY,
    CACHE_KEEPS_EXAMINED_CODE, /* The caller goes on to list code that is hot enough to have been examined. */
};

/* Builds one report of the cache's profile, with all that the profile's detail allows. Free it with report_free. */
struct report report_build(struct analysis_cache *cache, const struct report_options *options, enum cache_use use);
