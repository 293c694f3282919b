/* Makes up for the time in which an event had no counter, because the PMU had more events than counters. */
#pragma once

#include "base/map.h"
#include "profile/select/windows.h"

struct counter_scale {
    double factor, left_over;
};

/*
 * Adds a recording's readings of its counters to the profile's events. Returns, for the caller to free, the factor that
 * each event's periods in that recording need. `columns` maps an event's id to its index plus 1.
 */
NEVER_NULL struct counter_scale *counter_scales_find(struct profile *profile, const struct loaded_recording *recording,
                                                     const window_list *windows, const struct map *columns);

/* Returns a sample's scaled weight. What rounding leaves over goes to the next sample. */
uint64_t counter_scale_apply(struct counter_scale *scale, uint64_t period);
