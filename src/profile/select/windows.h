/* The stretches of a recording that --window, --from and --to select. They follow from its marks alone. */
#pragma once

#include "profile/load/loaded_recording.h"
#include "profile/model/profile.h"

struct window {
    uint64_t start, end;
};

/* The windows are in order, and do not overlap. */
typedef VECTOR(struct window) window_list;

/* Returns the selected windows, for the caller to free, and adds what their marks say to `totals`. */
window_list windows_select(const struct loaded_recording *recording, const struct selection *selection,
                           struct window_totals *totals);

/* Adds the names that the recording's marks have and `names` lacks, up to as many as a message can list. */
void windows_add_names(const struct loaded_recording *recording, name_vector *names);

/* Returns how much of a span lies in the windows. */
uint64_t windows_overlap(const window_list *windows, struct window span);

bool windows_hold(const window_list *windows, uint64_t time);
