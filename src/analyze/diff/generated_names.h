/* Names without the numbers that a compiler or a runtime made up, which differ from one run or build to the next. */
#pragma once

#include "base/arena.h"

/* Without what differs between runs of one program, such as a hidden class's address. Interned; NULL stays NULL. */
const char *name_across_runs(struct arena *arena, const char *name);

/* Also without what differs between builds, such as a lambda's number. Different methods may come out the same. */
const char *name_across_builds(struct arena *arena, const char *name);
