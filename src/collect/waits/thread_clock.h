/*
 * Divides one thread's life into running, runnable and blocked time. Its switches give exact times, but do not tell
 * when it was woken. The scheduler's totals correct for that, and serve alone where the switches are not known.
 */
#pragma once

#include "base/vector.h"
#include "collect/os/thread_status.h"
#include "recording/time_slices.h"

enum thread_state { THREAD_UNKNOWN, THREAD_RUNNING, THREAD_RUNNABLE, THREAD_BLOCKED };

/* No slice that mixes states spans one of these times, which are in order. Windows begin and end there. */
typedef VECTOR(uint64_t) cut_list;

/* Set `state` and `since`, and leave the rest as zeros. */
struct thread_clock {
    enum thread_state state;
    uint64_t since; /* The slices go up to this time. */
    VECTOR(struct time_slice) slices;
    bool has_totals;
    struct scheduler_totals totals; /* These are from the last reading. */
    uint64_t running, runnable;     /* The slices account for this much of the totals. */
    uint64_t woken_delay;           /* This much of what the switches called blocked time was a wait for a CPU. */
};

/* Accounts for the time up to now, in the state that the thread has. Unknown time counts as blocked. */
void thread_clock_advance(struct thread_clock *clock, uint64_t now, const cut_list *cuts);

/* Takes a reading of the totals, and turns as much of the latest blocked time into what they tell of. */
void thread_clock_correct(struct thread_clock *clock, struct scheduler_totals totals);

/* Takes a reading from which to count anew. */
void thread_clock_restart(struct thread_clock *clock, struct scheduler_totals totals);

void thread_clock_free(struct thread_clock *clock);
