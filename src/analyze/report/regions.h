/* Groups one piece of code's samples into regions: those that lie close together, or in one loop. */
#pragma once

#include "analyze/code/flow_graph.h"
#include "analyze/code/study.h"
#include "analyze/report/report.h"

/* With an empty graph, loops are not looked for. */
void regions_add(struct report *report, const struct study *study, const struct flow_graph *graph);

struct region region_whole(struct report *report, const struct study *study);
struct region region_of_loop(struct report *report, const struct study *study, const struct hot_loop *loop);

void regions_sort(struct report *report);
