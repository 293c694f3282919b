/* Fills in "Where the Time Goes", and all that lies behind its rows. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/code/time_kinds.h"
#include "analyze/model/report.h"

struct time_table {
    struct report *report;
    struct analysis_cache *cache;
    struct time_judge judge;
    struct map subject_numbers;
};

struct time_table time_table_start(struct report *report, struct analysis_cache *cache);

/* Adds one piece of code's samples. `analysis` is NULL if the code was not examined. */
void time_table_add(struct time_table *table, const struct decoded_code *decoded, const struct code_analysis *analysis);

/* Sorts the report's totals, and frees the table. */
void time_table_finish(struct time_table *table);
