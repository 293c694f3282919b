/* Reads the events' own counters, which tell how many samples each lost, and for how long it was running. */
#pragma once

#include "collect/sample/perf/perf_intake.h"

/* Set the first six fields, and leave the rest as zeros. */
struct perf_readings {
    struct perf_setup *setup;
    struct perf_intake *intake;
    struct sample_sink *sink;
    uint64_t read_at, losses_recorded_at;
    uint64_t counted_until; /* The counters were last read at this time. `read_at` is the horizon that went with it. */
    VECTOR(struct counter_record) unwritten; /* It has what each of the user's events has counted since `read_at`. */
};

/*
 * Reads the events of one ring, and records their losses up to `most_lost`. Any others are taken to have come after
 * `time`, and are left for later. Returns false if this kernel does not count losses.
 */
bool perf_readings_take_ring(struct perf_readings *readings, size_t buffer_index, uint64_t time, uint64_t most_lost);

/* Reads all events, and records their running times. */
void perf_readings_take_all(struct perf_readings *readings, uint64_t time);

/* Records the losses that have been read. Deliver the rings' records first, since they tell when a loss began. */
void perf_readings_record_losses(struct perf_readings *readings, uint64_t end);

/* Reads all events and records their losses, if it is time to. With more descriptors, that is more seldom. */
void perf_readings_take_if_due(struct perf_readings *readings, uint64_t time);

void perf_readings_free(struct perf_readings *readings);
