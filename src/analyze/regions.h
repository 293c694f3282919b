/* Groups one piece of code's samples into regions: those that lie close together, or in one loop. */
#pragma once

#include "analyze/report.h"
#include "analyze/study.h"

/* In code that `is_cold`, loops are not looked for. */
void regions_add(struct report *report, const struct study *study, bool is_cold);

/* One region of the whole code. */
void regions_add_whole(struct report *report, const struct study *study);

void regions_sort(struct report *report);
