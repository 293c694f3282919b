/* The report's table of basic blocks. */
#pragma once

#include "analyze/idioms/insight.h"
#include "analyze/report/report.h"

/* After loops_add. */
void blocks_add(struct report *report, const struct insight *insight);
void blocks_sort(struct report *report);
