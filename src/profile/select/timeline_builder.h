/* Fills in a profile's timeline, and makes its steps longer whenever it would grow too large. */
#pragma once

#include "profile/select/windows.h"

/* Start with all zeros but for `timeline`. */
struct timeline_builder {
    struct timeline *timeline;
    struct map cell_numbers, thread_numbers, last_slices;
};

/* Adds a recording's time, activities and windows. Call it before adding that recording's samples. */
void timeline_add_recording(struct profile *profile, const struct loaded_recording *recording,
                            const window_list *windows);

/* `elapsed` counts from the start of the sample's recording. */
void timeline_add_sample(struct timeline_builder *builder, uint64_t elapsed, struct timeline_thread thread,
                         uint32_t path, struct tally tally);

/* The slice's times count from the start of its recording, and its thread is filled in. */
void timeline_add_slice(struct timeline_builder *builder, struct timeline_thread thread, struct timeline_slice slice);

void timeline_builder_free(struct timeline_builder *builder);
