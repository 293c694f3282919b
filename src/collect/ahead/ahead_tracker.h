/* Runs the look-ahead during a recording: it walks from some snapshots, follows counters in all, and records both. */
#pragma once

#include "capture/capture.h"
#include "formats/snapshot.h"

struct ahead_tracker;

/* Returns NULL if there is no interpreter for this machine. Every other function takes NULL too, and does nothing. */
struct ahead_tracker *ahead_tracker_new(struct writer *writer, struct capture *capture);

/* Takes each sample, in order of time for each thread. */
void ahead_tracker_add_sample(struct ahead_tracker *tracker, const struct snapshot *snapshot);

/*
 * Takes a snapshot with a good part of its stack, which stands for this much CPU time. It is walked from if it is still
 * fresh, and if the budget allows. `patience` is how long the samples behind it can wait.
 */
void ahead_tracker_offer(struct ahead_tracker *tracker, struct snapshot *snapshot, uint64_t cpu_time,
                         uint64_t patience);

/* Tells whether an offer that came now could be walked from. */
bool ahead_tracker_is_eager(const struct ahead_tracker *tracker);

/* A mark must come before the samples after it. */
void ahead_tracker_add_mark(struct ahead_tracker *tracker, const struct mark_record *mark);

/* Call this several times a second, after a drain. */
void ahead_tracker_tick(struct ahead_tracker *tracker);

void ahead_tracker_finish(struct ahead_tracker *tracker);
void ahead_tracker_free(struct ahead_tracker *tracker);
