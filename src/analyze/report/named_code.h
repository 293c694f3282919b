/* Finds the code that --method asks for. */
#pragma once

#include "profile/model/profile.h"

/*
 * Returns a flag for each of the profile's codes, for the caller to free. It is set for the code whose name matches
 * the glob; if there is none, for the sampled code that such a method was inlined into. A NULL glob matches nothing.
 */
NEVER_NULL bool *named_code_find(const struct profile *profile, const char *glob);
