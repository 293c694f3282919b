/* Reads each run of a diff once, and keeps what its methods cost. Of each side's median run it keeps everything. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/model/diff.h"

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
    /* The rest is freed once the costs are known, except in the median run. */
    struct recording_store store;
    struct profile *profile;
    struct analysis_cache *cache;
    struct report report;
};

typedef VECTOR(struct run) run_vector;

/* Loads the runs, and sets the diff's window. Each side must have a run. */
struct error *runs_select(struct diff *diff, run_vector runs[SIDE_COUNT], const struct selection *selection);

/* Analyses the runs, and fills in the diff's event, unit and sides. It points `medians` at each side's median run. */
struct error *runs_analyze(struct diff *diff, run_vector runs[SIDE_COUNT], double threshold,
                           struct run *medians[SIDE_COUNT]);

/* Returns what a run's weights are divided by to give its costs. */
double run_divisor(const struct diff *diff, const struct run *run);

void runs_free(run_vector *runs);
