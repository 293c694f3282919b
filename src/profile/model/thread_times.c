#include "profile/model/thread_times.h"

#include "base/clock.h"

#define LEAST_STARVING (50 * MILLISECOND)

enum { STARVING_DIVISOR = 10 };

struct thread_sums thread_times_sum(const struct thread_times *times)
{
    struct thread_sums sums = {
        .all_busy = times->all_busy, .all_blocked = times->all_blocked, .misses_threads = times->misses_threads};
    double blocked = 0, life = 0;
    vector_each (thread, &times->all) {
        sums.running = saturating_add(sums.running, thread->running);
        sums.runnable = saturating_add(sums.runnable, thread->runnable);
        blocked += (double)thread->running * (double)thread->blocked;
        life +=
            (double)thread->running * ((double)thread->running + (double)thread->runnable + (double)thread->blocked);
    }
    double weight = (double)MAX(sums.running, 1), limit = (double)(UINT64_MAX / 2);
    sums.working_blocked = (uint64_t)MIN(blocked / weight, limit);
    sums.working_life = (uint64_t)MIN(life / weight, limit);
    return sums;
}

bool thread_sums_show_starving(struct thread_sums sums)
{
    return sums.runnable >= LEAST_STARVING &&
           sums.runnable > saturating_add(sums.running, sums.runnable) / STARVING_DIVISOR;
}
