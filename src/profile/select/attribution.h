/* The pass over a recording's samples, which counts each selected one at its address. Memory grows with addresses only.
 */
#pragma once

#include "profile/select/calls_builder.h"
#include "profile/select/code_builder.h"
#include "profile/select/timeline_builder.h"
#include "profile/select/windows.h"

/* The profile that samples go into, and the builders of its parts. */
struct profile_builder {
    struct profile *profile;
    struct code_builder codes;
    struct calls_builder calls;
    struct timeline_builder timeline;
    struct map monitor_numbers, observed_sums;
    /* These are what the profile had before the recording that is being added. */
    uint64_t earlier_operations;
    size_t earlier_threads;
    const struct added_recording *added; /* This list is in the profile's arena. */
};

/*
 * `columns` maps an event's id in the recording to its index in the profile, plus one. Returns the time of the last
 * sample, whether that was selected or not.
 */
uint64_t attribute_samples(struct profile_builder *builder, const struct loaded_recording *recording,
                           const window_list *windows, const struct map *columns);
