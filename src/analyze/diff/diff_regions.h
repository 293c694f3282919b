/* Pairs the hot code of a diff's two sides, aligns each pair, and says what changed. */
#pragma once

#include "analyze/diff/diff.h"

void diff_regions_add(struct diff *diff, const struct diff_options *options);

/* The rest is shared by the files that do this. */

/* Fills in `rows` and `is_same`. */
void diff_align(struct arena *arena, struct diff_region *region);

void diff_explain(struct diff *diff, struct diff_region *region);
