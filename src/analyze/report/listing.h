/* Fills in a region's instructions, blocks and loops: their text, their samples, their source and their notes. */
#pragma once

#include "analyze/idioms/insight.h"
#include "analyze/report/report.h"

void listing_fill(struct report *report, struct region *region, const struct insight *insight, enum syntax syntax);
