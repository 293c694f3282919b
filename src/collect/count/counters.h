/* Counts events in a program, over the spans between counters_start and counters_stop. */
#pragma once

#include "collect/events/event_set.h"
#include "collect/program/target.h"
#include "recording/counts.h"

struct counters;

/* An event that cannot be counted is no error, and the others still are. Nothing working at all, by refusal, is one. */
struct error *counters_open(const struct event_set *events, const struct target *target, struct counts *counts,
                            struct counters **opened);

/* Takes a reading, for the next two functions. */
void counters_read(struct counters *counters);

/* Without a reading before it, the span starts where the counters do. */
void counters_start(struct counters *counters);
void counters_stop(struct counters *counters);

/* The sums of the spans, one an event, in the arena of `counts`. */
NEVER_NULL struct count *counters_result(const struct counters *counters, struct counts *counts);

void counters_free(struct counters *counters);
DEFINE_AUTO_POINTER(struct counters, counters_free)

/* Whether this user can count the event here. */
bool counters_can_count(const struct event *event);
