/* What perf's names for events tell. */
#pragma once

#include "base/arena.h"
#include "recording/record.h"

/* With more events than this, as with all tracepoints of a kind, only those that have samples get a column. */
enum { FEW_EVENTS = 16 };

/* "cpu_atom/cycles/u" is "cycles:u" on the PMU "cpu_atom", so that a hybrid CPU's events share a column. */
struct event_record perf_event_named(struct arena *arena, const char *name);
