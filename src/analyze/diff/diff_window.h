/* Chooses the window that a diff compares when the user names none. */
#pragma once

#include "analyze/model/diff.h"
#include "profile/load/loaded_recording.h"

/* Sets the diff's `window` to the one that counts operations in a recording of each side, if that is beyond doubt. */
void diff_choose_window(struct diff *diff, const struct loaded_recording recordings[SIDE_COUNT],
                        const struct selection *selection);

/* What a run's marks tell of how far it got. */
struct mark_clues {
    /* This counts the names whose last window never ended. If the diff has a window, only that one counts. */
    size_t unended_windows;
    bool has_marks;
    bool has_failed; /* The program, or JMH, says so. */
};

struct mark_clues diff_read_marks(const struct diff *diff, const struct loaded_recording *recording);
