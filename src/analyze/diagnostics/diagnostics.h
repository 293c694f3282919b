/* Says what is unknown, lost, guessed or degraded in a report. */
#pragma once

#include "analyze/model/report.h"

/* Runs every check, and adds what was diagnosed while recording. The caller frees the list; its messages are in
 * `arena`. */
diagnostic_vector diagnostics_find(const struct report *report, struct arena *arena);
