/* The second pass over a recording: each selected sample goes to its spot. Memory follows addresses, not samples. */
#pragma once

#include "profile/windows.h"

/* `columns` maps an event's id in the recording to its index in the profile, plus one. Returns the last time seen. */
uint64_t attribute_samples(struct profile *profile, struct reader *reader, const struct contents *contents,
                           const window_list *windows, const struct map *columns);
