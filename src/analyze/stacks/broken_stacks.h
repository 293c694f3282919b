/* Tells whole stacks from those that end before the start of their thread. */
#pragma once

#include "profile/model/profile.h"

/* Returns an entry for each call path, in `arena`: the code in which its stack broke off, or NULL if it did not. */
NEVER_NULL const struct code **stack_breaks_find(const struct profile *profile, struct arena *arena);
