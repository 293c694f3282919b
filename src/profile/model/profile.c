#include "profile/model/profile.h"

#include "recording/event_traits.h"

/* The scheduler's split is too coarse to tell the time in user code if the kernel has more than this. */
#define LARGEST_KERNEL_SHARE 0.5

double profile_time_per_weight(const struct profile *profile)
{
    const struct profile_event *event = profile->events.items;
    if (!profile->events.count)
        return 0;
    if (event->flags & EVENT_IS_TIME)
        return 1;
    if (!event_measures_time(event->name, event->flags) || !event->unfiltered_count ||
        event->flags & (EVENT_NO_USER | EVENT_ON_SOME_CORES))
        return 0;
    double time = event->unfiltered_times.running / (double)event->unfiltered_count;
    if (!(event->flags & EVENT_NO_KERNEL))
        return time;
    /* The running time includes the kernel's, and the count does not. */
    double kernel = (double)profile->cpu_time.kernel, both = kernel + (double)profile->cpu_time.user;
    return kernel < LARGEST_KERNEL_SHARE * both ? time * (1 - kernel / both) : 0;
}

uint64_t profile_operations(const struct profile *profile)
{
    const struct window_totals *windows = &profile->windows;
    return windows->are_cut || windows->unended || windows->stray_ends ? 0 : windows->operations;
}

bool profile_work_per_operation(const struct profile *profile, struct work_sums *work)
{
    struct work_sums all = profile->look_ahead.work;
    double operations = (double)MAX(profile_operations(profile), 1);
    *work = (struct work_sums){.instructions = all.instructions / operations,
                               .loads = all.loads / operations,
                               .stores = all.stores / operations,
                               .branches = all.branches / operations};
    return profile_operations(profile) && !profile->look_ahead.work_gap && all.instructions > 0;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    vector_each (code, &profile->codes) {
        vector_free(&(*code)->sampled_addresses);
        observed_code_free(&(*code)->observed);
    }
    vector_each (event, &profile->events)
        vector_free(&event->pmus);
    vector_free(&profile->codes);
    vector_free(&profile->events);
    vector_free(&profile->endings);
    vector_free(&profile->recorded_diagnostics);
    vector_free(&profile->window_names);
    vector_free(&profile->thread_names);
    vector_free(&profile->monitor_classes);
    vector_free(&profile->threads.all);
    vector_free(&profile->waits);
    calls_free(&profile->calls);
    jit_decisions_free(&profile->jit);
    timeline_free(&profile->timeline);
    arena_free(&profile->arena);
    free(profile);
}
