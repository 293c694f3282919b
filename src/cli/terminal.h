/* Tells what the user's terminal can show, and draws the progress line. */
#pragma once

#include "collect/record/recorder.h"

bool terminal_has_unicode(void);
bool terminal_wants_colour(int fd);

/*
 * Draws the progress line, if standard error is a terminal with hotasm in its foreground, and the program has never
 * read single keys from it. NULL erases the line.
 */
void terminal_show_progress(const struct recorder_progress *progress);

/* With true, this erases the line and keeps it from being drawn, until the same thread calls it with false. */
void terminal_pause_progress(bool is_pausing);
