/* Lines up two listings. Two instructions match if their text does, without what the allocator and the loader chose. */
#pragma once

#include "analyze/model/diff.h"

/* Fills in `rows` and `is_same`, and may add a change. `arena` is for scratch strings. */
void diff_align(struct arena *arena, const struct profile *const profiles[SIDE_COUNT], struct diff_region *region);
