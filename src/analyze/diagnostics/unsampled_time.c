#include "analyze/diagnostics/unsampled_time.h"

#include <math.h>

uint64_t flags_of_all_events(const struct profile *profile)
{
    uint64_t flags = 0;
    vector_each (event, &profile->events)
        flags |= event->flags;
    return flags;
}

double unsampled_time(const struct profile *profile)
{
    vector_each (event, &profile->events) {
        if (!(event->flags & EVENT_IS_TIME) || event->flags & EVENT_NO_USER || !profile->cpu_time.total ||
            event->throttles || profile->damage.frames || (event->unfiltered_lost && !event->unfiltered.samples))
            continue;
        double lost_ratio =
            event->unfiltered_lost ? (double)event->unfiltered_lost / (double)event->unfiltered.samples : 0;
        return fmax((double)profile->cpu_time.total - (double)event->unfiltered.weight * (1 + lost_ratio), 0);
    }
    return -1;
}

double unsampled_kernel_share(const struct profile *profile)
{
    if (!(flags_of_all_events(profile) & EVENT_NO_KERNEL))
        return -1;
    double unsampled = unsampled_time(profile), total = (double)profile->cpu_time.total;
    /* Short-lived threads also leave time unsampled, so the scheduler's own split, though coarse, is a ceiling. */
    double split_total = (double)profile->cpu_time.user + (double)profile->cpu_time.kernel;
    double by_scheduler = split_total > 0 ? (double)profile->cpu_time.kernel / split_total : -1;
    double share = unsampled >= 0 ? unsampled / total : by_scheduler;
    if (by_scheduler >= 0 && split_total > 0.9 * total && share > by_scheduler + NOTABLE_UNSAMPLED_SHARE)
        return by_scheduler;
    return share;
}
