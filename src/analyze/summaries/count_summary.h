/* Sums up counted runs: scales and averages the counts, and derives intervals and ratios from them. */
#pragma once

#include "recording/counts.h"

struct event_summary {
    const char *name;
    enum count_status status;
    const char *reason;
    bool is_time, kernel_refused;
    bool is_scaled;  /* It shared a counter with others, so its count is an estimate. */
    bool is_partial; /* The program also ran on cores that do not count it, and nothing makes up for that. */
    double count;    /* This is the mean of the runs. */
    double running;  /* This is the part of the time that it was counting, from 0 to 1. */
    double per_operation;
    /* This is half the width of the mean's 95% confidence interval. It is negative for a single run. */
    double interval;
    const double *run_counts;
    struct pmu_count *pmus; /* These are summed over the runs, and not scaled. */
    size_t pmu_count;
};

struct derived_figure {
    const char *name, *description;
    size_t event; /* This is the index of the event that the figure is shown beside. */
    double value;
    bool is_share;
};

struct count_summary {
    struct counts counts; /* This copy of the input also has the summary's own diagnostics. */
    VECTOR(struct event_summary) events;
    VECTOR(struct derived_figure) derived;
    /* These are means of the runs. `operations` is 0 if it is not known. */
    double duration, operations, windows, lateness;
};

/* `counts` must have a run, and must outlive the summary, which borrows its names and readings. */
void count_summary_make(struct count_summary *summary, const struct counts *counts);

/* Returns the status as JSON and CSV spell it. */
const char *count_status_name(enum count_status status);

void count_summary_free(struct count_summary *summary);
