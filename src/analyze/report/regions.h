/* Groups one piece of code's samples into regions: those that lie close together, or in one loop. */
#pragma once

#include "analyze/code/code_analysis.h"
#include "analyze/model/report.h"

/* The samples and loops of `judge`, which may be of the whole run, set the bounds. NULL looks for no loops. */
void regions_add(struct report *report, region_vector *to, const struct decoded_code *decoded,
                 const struct code_analysis *judge);

/* These two make a region of all the code, or of one loop. Its tally goes in `arena`. */
struct region region_whole(struct arena *arena, const struct decoded_code *decoded);
struct region region_of_loop(struct arena *arena, const struct decoded_code *decoded, const struct hot_loop *loop);

void regions_sort(struct report *report);
