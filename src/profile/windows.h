/* The stretches of a recording that --window, --from and --to select. */
#pragma once

#include "profile/contents.h"

struct window {
    uint64_t start, end;
};

/* In order, and apart. */
typedef VECTOR(struct window) window_list;

/* Also adds the count of windows, their operations and the names on offer to the profile. */
void windows_select(window_list *windows, struct contents *contents, struct profile *profile);

/* How much of a span lies in the windows. */
uint64_t windows_overlap(const window_list *windows, struct window span);

bool windows_hold(const window_list *windows, uint64_t time);
