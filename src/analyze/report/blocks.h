/* Fills in the report's table of basic blocks. */
#pragma once

#include "analyze/code/code_analysis.h"
#include "analyze/model/report.h"

/* Adds the blocks of one piece of code that samples are blamed on. */
void blocks_add(struct report *report, const struct code_analysis *analysis);

void blocks_sort(struct report *report);
