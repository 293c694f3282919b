/* What the rules for locks and for waiting share: which threads work, and what their waits are for. */
#pragma once

#include "analyze/findings/causes.h"
#include "analyze/findings/stack_reader.h"

/* These are sums of nanoseconds. */
struct workers {
    size_t count;
    double running, life;
    double blocked; /* This leaves out the pauses of a collector. */
    /* This also leaves out each thread's longest sleep, as in a join or in a pool without work. */
    double blocked_often;
};

struct workers find_workers(const struct profile *profile);

enum wait_purpose { WAIT_IS_NO_MATTER = 0, WAIT_FOR_LOCK = 1, WAIT_FOR_THREAD = 2, WAIT_FOR_OTHER = 4 };

/* Returns the waits with any of these purposes, in nanoseconds. They are named by the lock, or by the call that blocks.
 */
struct causes find_waits(struct finding_search *search, unsigned purposes);

/* Tells whether the frames are those of taking a lock that is not a monitor. */
bool takes_lock(struct stack_reader reader);
