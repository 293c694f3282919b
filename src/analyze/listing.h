/* Fills in a region's instructions: their text, their samples, their source lines and their notes. */
#pragma once

#include "analyze/report.h"
#include "analyze/study.h"

void listing_fill(struct report *report, struct region *region, const struct study *study);
