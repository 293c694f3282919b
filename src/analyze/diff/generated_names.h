/*
 * Takes out of names the numbers that a compiler or a runtime made up, which differ from one run or build to the next.
 */
#pragma once

#include "base/arena.h"

/*
 * Returns the name without what differs between runs of one program, such as a hidden class's address. The result is
 * interned in `arena`, and NULL stays NULL.
 */
const char *name_across_runs(struct arena *arena, const char *name);

/* Also takes out what differs between builds, such as a lambda's number. Different methods may come out the same. */
const char *name_across_builds(struct arena *arena, const char *name);
