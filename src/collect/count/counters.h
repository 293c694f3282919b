/* Counts events in a program, over the spans between counters_start and counters_stop. */
#pragma once

#include "collect/events/event_set.h"
#include "collect/program/target.h"
#include "recording/counts.h"

struct counters;

/*
 * Opens counters that the caller frees. If an event cannot be counted, the others still are. It is an error only if the
 * system refuses all counting.
 */
struct error *counters_open(const struct event_set *events, const struct target *target, struct counts *counts,
                            struct counters **opened);

/* Reads the counters' values, which counters_start and counters_stop then use. */
void counters_read(struct counters *counters);

/* Returns the CPU time that the counters had seen at the last read, or 0 if none could be opened. */
uint64_t counters_cpu_time(const struct counters *counters);

/* These begin and end a span at the values last read. Before the first read, those are 0. */
void counters_start(struct counters *counters);
void counters_stop(struct counters *counters);

/* Returns the sum of the spans for each event, in the arena of `counts`. */
NEVER_NULL struct count *counters_result(const struct counters *counters, struct counts *counts);

void counters_free(struct counters *counters);
DEFINE_AUTO_POINTER(struct counters, counters_free)

/* Tells whether this user can count the event here. */
bool counters_can_count(const struct event *event);
