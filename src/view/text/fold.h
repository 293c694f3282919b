/* Chooses which of a region's instructions to show, so that no region is too big to read. */
#pragma once

#include "analyze/model/report.h"

/*
 * Returns a flag for each instruction of the listing, for the caller to free. Long stretches without samples are
 * folded unless `keep_cold`; then, if more than `max_lines` are left, so are the coolest of the rest.
 */
NEVER_NULL bool *fold_choose(const struct report *report, const struct region *region, size_t max_lines,
                             bool keep_cold);
