/* Groups one piece of code's samples into regions: those that lie close together, or in one loop. */
#pragma once

#include "analyze/code/decoded_code.h"
#include "analyze/code/flow_graph.h"
#include "analyze/model/report.h"

/* With an empty graph, loops are not looked for. */
void regions_add(struct report *report, const struct decoded_code *decoded, const struct flow_graph *graph);

/* These two make a region of all the code, or of one loop. Its tally goes in `arena`. */
struct region region_whole(struct arena *arena, const struct decoded_code *decoded);
struct region region_of_loop(struct arena *arena, const struct decoded_code *decoded, const struct hot_loop *loop);

void regions_sort(struct report *report);
