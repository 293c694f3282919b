/* Says what is unknown, lost, guessed or degraded in a report: how much, why, and what to do. */
#pragma once

#include "analyze/report.h"

void diagnostics_add(struct report *report);
