/* Says where look-ahead saw two versions of some hot code behave differently, as even the same instructions may. */
#pragma once

#include "analyze/model/diff.h"

void diff_observed_explain(struct diff *diff, struct diff_region *region);
