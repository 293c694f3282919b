/* Reads the runs of a diff, keeping of each only what its methods cost. */
#pragma once

#include "analyze/diff/diff.h"

struct run_row {
    const char *name, *signature; /* Interned in the diff's arena. */
    struct tally tally;
};

struct run {
    const char *path;
    VECTOR(struct run_row) methods;
    struct tally total, time_kinds[TIME_KIND_COUNT];
    uint64_t operations;
};

typedef VECTOR(struct run) run_vector;

/* Fills in the diff's event, unit and sides, but for their reports. */
struct error *runs_read(struct diff *diff, const struct diff_input inputs[SIDE_COUNT],
                        const struct diff_options *options, run_vector runs[SIDE_COUNT]);

/* By what a run's weights are divided. */
double run_divisor(const struct diff *diff, const struct run *run);

/* Gives a side its report. */
struct error *runs_open_median(struct diff *diff, int side, const run_vector *runs, const struct diff_options *options);

void runs_free(run_vector *runs);
