/* Adds up the slices of a recording's threads that lie in the selected windows. */
#pragma once

#include "profile/load/thread_history.h"
#include "profile/select/timeline_builder.h"
#include "profile/select/windows.h"

/* Adds the threads to the profile, and to its timeline if it has one. */
void threads_select(struct profile *profile, struct timeline_builder *timeline,
                    const struct loaded_recording *recording, const window_list *windows);

/* Puts the profile's threads in order. */
void threads_sort(struct profile *profile);
