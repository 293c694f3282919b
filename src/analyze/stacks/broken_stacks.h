/* Tells whole stacks from those that end before the start of their thread. */
#pragma once

#include "analyze/model/report.h"

/* Fills in the report's `stack_breaks`, and its counts of whole and broken stacks. */
void stacks_judge(struct report *report);
