/* Which code has enough samples to be examined. Finding loops and idioms takes time, so not all code is. */
#pragma once

#include "profile/model/profile.h"

#define SMALLEST_EXAMINED_SHARE 0.001

/* Only such code has its blame and lines corrected. Whether other code is analysed depends on the options. */
bool is_always_examined(const struct profile *profile, const struct code *code);

/* Tells whether a report that lists regions from `threshold` percent examines this code. */
bool is_examined_for_threshold(const struct profile *profile, const struct code *code, double threshold);

/* Returns the share from which such a report examines all code that is not a runtime's own. */
double smallest_examined_share(double threshold);

/* Tells whether some code has enough samples for a finding. Its analysis then keeps its operations and values. */
bool is_hot_code(const struct profile *profile, const struct code *code);
