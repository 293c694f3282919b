/* Reads the runs of a diff one at a time, and keeps what their methods cost. Of each side's median run it keeps all. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/diff/diff_verdict.h"

struct run_row {
    const char *name, *signature; /* They are interned in the diff's arena. */
    struct tally tally;
};

/* Start with all zeros but for the path. A run must not move, since its parts point to each other. */
struct run {
    const char *path;
    VECTOR(struct run_row) methods;
    struct tally total, time_kinds[TIME_KIND_COUNT];
    uint64_t operations;
    struct thread_sums threads;
    struct run_coverage coverage;
    /* The rest is freed once the costs are known, unless the run is small or alone on its side. */
    struct recording_store store;
    struct profile *profile;
    struct analysis_cache *cache;
    struct report report;
};

typedef VECTOR(struct run) run_vector;

struct run_options {
    struct selection selection;
    double threshold; /* This is a percentage, as in a report. */
    uint32_t expected_status;
};

/* Reads the runs, of which each side must have one, and fills in the diff's window, event, unit, counts and
 * `has_verdict`. */
struct error *runs_read(struct diff *diff, run_vector runs[SIDE_COUNT], const struct run_options *options);

/* Finds a side's run of median cost, and reads it again if only its costs were kept. Its cache can then list code. */
struct error *runs_open_median(const struct diff *diff, run_vector *runs, const struct run_options *options,
                               struct run **median);

/* Returns what a run's weights are divided by to give its costs. */
double run_divisor(const struct diff *diff, const struct run *run);

void runs_free(run_vector *runs);
