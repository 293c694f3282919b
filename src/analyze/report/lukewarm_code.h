/* Chooses the cold code that is examined all the same, so that a flat profile has totals by field and class. */
#pragma once

#include "profile/model/profile.h"

/* Returns a flag for each of the profile's codes, which the caller frees. It sets none with `hot_share` or more. */
bool *lukewarm_code_find(const struct profile *profile, double hot_share);
