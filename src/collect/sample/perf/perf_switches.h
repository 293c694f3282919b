/* Passes threads' switches on to the wait tracker, and pauses their events where they would slow the program down. */
#pragma once

#include "collect/sample/perf/perf_setup.h"
#include "formats/perf_record.h"

/* Set the first two fields, and leave the rest as zeros. */
struct perf_switches {
    const struct perf_setup *setup;
    struct wait_tracker *tracker;
    uint64_t counted_since, switch_count, turns_before;
    uint64_t records_paused_at;
    uint64_t samples_paid_until; /* The samples so far are within their rate once this time has come. */
    bool are_samples_paused;
};

/* Takes every record but the samples of the user's events, in order of time. */
void perf_switches_follow(struct perf_switches *switches, const struct perf_record *record);

void perf_switches_take_snapshot(struct perf_switches *switches, struct snapshot *snapshot);

/* Pauses or resumes the events, once all up to `horizon` has been given. */
void perf_switches_regulate(struct perf_switches *switches, uint64_t horizon);
