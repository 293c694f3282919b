/* What one compilation inlined, with the samples that are blamed on each call. */
#pragma once

#include "analyze/code/study.h"
#include "analyze/report/report.h"

/* In the profile's arena. Calls without samples are left out. */
struct inline_tree inline_tree_of(struct report *report, const struct study *study);
