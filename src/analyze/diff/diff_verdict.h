/* Decides whether the runs of a diff are whole and alike enough for a verdict. */
#pragma once

#include "analyze/diff/diff_window.h"

/* How much of a run its recording covers. */
struct run_coverage {
    const char *path;
    struct run_ending ending;
    const char *defect; /* This says what is wrong with the recording itself, or is NULL. */
    struct window_totals windows;
    struct mark_clues marks;
    int side;
    uint64_t start;       /* Samples count from this long after the run's start, because of --delay or --from. */
    uint64_t duration;    /* This is the selected time. */
    double cost;          /* This is the weight of its samples, for each operation or for the run. */
    double wall_time;     /* This is the selected time, for each operation or for the run. */
    double missing_share; /* This much of its cost has no samples, apart from a kernel that is left out. */
    double kernel_time, kernel_share; /* That kernel took this time, which is this share of the selected CPU time. */
    bool gap_is_slight;               /* What it lacks is too short to judge by. */
    bool is_partly_selected;
};

/* Returns all but `marks`, `side`, `cost` and `wall_time`. The report must have samples. */
struct run_coverage run_coverage_of(const struct report *report, const char *path);

/* Sets the diff's `has_verdict`, and adds a diagnostic for what stands against one. */
void diff_judge_runs(struct diff *diff, const struct run_coverage *runs, size_t count, uint32_t expected_status);
