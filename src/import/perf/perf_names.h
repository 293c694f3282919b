/* What perf's names for events tell. */
#pragma once

#include "base/arena.h"
#include "recording/record.h"

/* With more events than this, as with all tracepoints of a kind, only those that have samples get a column. */
enum { FEW_EVENTS = 16 };

/*
 * Splits a name such as "cpu_atom/cycles/u" into "cycles:u" and the PMU "cpu_atom", so that a hybrid CPU's events share
 * a column. The strings are in the arena.
 */
struct event_record perf_event_named(struct arena *arena, const char *name);
