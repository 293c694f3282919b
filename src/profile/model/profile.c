#include "profile/model/profile.h"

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
