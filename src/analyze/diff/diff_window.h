/* Chooses the window that a diff compares when the user names none. */
#pragma once

#include "analyze/model/diff.h"
#include "profile/load/loaded_recording.h"

/* Sets the diff's `window` to the one that counts operations in a recording of each side, if that is beyond doubt. */
void diff_choose_window(struct diff *diff, const struct loaded_recording recordings[SIDE_COUNT],
                        const struct selection *selection);
