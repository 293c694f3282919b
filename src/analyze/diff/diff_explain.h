/* Says what changed between two versions of some hot code, in a reader's words. */
#pragma once

#include "analyze/model/diff.h"

/* Fills in the region's `changes`. */
void diff_explain(struct diff *diff, struct diff_region *region);
