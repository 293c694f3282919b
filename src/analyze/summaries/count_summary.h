/* Counted runs, summed up: scaled, averaged, with intervals and the figures that follow from them. */
#pragma once

#include "recording/counts.h"

struct event_summary {
    const char *name;
    enum count_status status;
    const char *reason;
    bool is_time, kernel_refused;
    bool is_scaled; /* It shared a counter with others, so its count is an estimate. */
    double count;   /* The mean of the runs. */
    double running; /* The part of the time that it was counting, from 0 to 1. */
    double per_operation;
    double interval; /* Half the width of the mean's 95% confidence interval; negative for one run. */
    const double *run_counts;
    struct pmu_count *pmus; /* Summed over the runs, and not scaled. */
    size_t pmu_count;
};

struct derived_figure {
    const char *name, *description;
    size_t event; /* The one that it belongs beside. */
    double value;
    bool is_share;
};

struct count_summary {
    struct counts *counts;
    VECTOR(struct event_summary) events;
    VECTOR(struct derived_figure) derived;
    /* Means of the runs. `operations` is 0 if it is not known. */
    double duration, operations, windows, lateness;
};

/* Adds diagnostics to `counts`, which must have a run, and must outlive the summary. */
void count_summary_make(struct count_summary *summary, struct counts *counts);

const char *count_status_name(enum count_status status);

void count_summary_free(struct count_summary *summary);
