/* Takes up the threads of a running process. Where each thread has rings of its own, it also follows new ones. */
#pragma once

#include "collect/sample/perf/perf_readings.h"
#include "formats/perf_record.h"

/* Set the first field, and leave the rest as zeros. */
struct perf_threads {
    struct perf_readings *readings;
    thread_list growing; /* These processes have threads that may have no events yet. */
    uint64_t searched_at;
    uint64_t births, added; /* So many threads have been started, and so many of those got their events. */
};

/* Records the mappings and threads that a process has now, as of `time`. Later records override these. */
void perf_threads_replay(const struct sample_sink *sink, pid_t pid, uint64_t time);

/* Takes all records but samples, in order of time, with the ring that each came in. */
void perf_threads_follow(struct perf_threads *threads, const struct perf_record *record, size_t buffer_index);

/* Closes the rings of ended threads and opens those of new ones, once all up to `horizon` has been delivered. */
void perf_threads_update(struct perf_threads *threads, uint64_t horizon);

/* Says what was missed. */
void perf_threads_finish(const struct perf_threads *threads);

void perf_threads_free(struct perf_threads *threads);
