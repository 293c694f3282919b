/* Pairs the hot code of a diff's two sides, aligns each pair, and says what changed. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/diff.h"

/* The whole listings of one side's hot code, which the diff's regions point into. Start with none. */
struct listed_codes {
    struct analysis_cache *cache;
    enum syntax syntax;
    VECTOR(struct region *) listings;
    struct arena arena;
};

/* `threshold` is a percentage. */
void diff_regions_add(struct diff *diff, struct listed_codes listed[SIDE_COUNT], double threshold);

void listed_codes_free(struct listed_codes *listed);
