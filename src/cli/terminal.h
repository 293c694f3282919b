/* What the user's terminal can show, and the progress line. */
#pragma once

#include "collect/record/recorder.h"

bool terminal_has_unicode(void);
bool terminal_wants_colour(int fd);

/* Does nothing unless standard error is a terminal with us in its foreground. NULL takes the line away. */
void terminal_show_progress(const struct session_progress *progress);
