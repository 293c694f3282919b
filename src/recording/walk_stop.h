/* Why a look-ahead's walk ended. The numbers are part of the format. */
#pragma once

#include <stdbool.h>

enum walk_stop {
    WALK_GOES_ON, /* In a recording, this is a walk that went as far as it was meant to. */
    WALK_SYSTEM_CALL,
    WALK_READ_LIMIT, /* It had read as much of the program's memory as one walk may. */
    WALK_UNKNOWN_BRANCH,
    WALK_UNKNOWN_TARGET,
    WALK_UNKNOWN_ADDRESS,
    WALK_UNSUPPORTED,
    /* The rest show that the walk has left the program's real path, since the program lives on. */
    WALK_TRAP,
    WALK_UNREADABLE,
    WALK_STRAYED, /* It stayed in code where no samples fall. */
    WALK_STOP_COUNT,
};

static inline bool walk_has_derailed(enum walk_stop stop)
{
    return stop >= WALK_TRAP;
}
