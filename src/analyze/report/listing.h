/* Fills in a region's instructions, blocks and loops: their text, their samples, their source and their notes. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/region.h"

/* Lists the region and up to `margin` instructions on each side of it. Its tallies and notes go in `arena`. */
void listing_fill(struct analysis_cache *cache, struct arena *arena, struct region *region, enum syntax syntax,
                  size_t margin);

/* Copies a list of notes into `arena`, so that it outlives its analysis. The texts are interned in `names`. */
struct note *notes_copy(const struct note *notes, struct arena *arena, struct arena *names);
