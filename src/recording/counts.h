/* What counting gives, as a recording is what sampling gives. It is never stored. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "recording/diagnostic_kinds.h"
#include "recording/record.h"

enum count_status { COUNT_COUNTED, COUNT_NOT_COUNTED, COUNT_UNSUPPORTED };

struct pmu_count {
    const char *pmu;
    uint64_t value;
};

/* One event in one run. */
struct count {
    const char *name;
    const char *reason; /* This says why the event was not counted. */
    enum count_status status;
    bool is_time, kernel_refused;
    bool is_on_some_cores; /* Only the kinds of core in `pmus` count it, and the machine has others. */
    uint64_t value;
    uint64_t enabled, running; /* These are the time that it should have been counting, and the time that it was. */
    struct pmu_count *pmus;    /* A hybrid CPU has a count for each kind of core. */
    size_t pmu_count;
};

struct counted_run {
    struct count *counts;
    uint64_t duration, operations;
    uint64_t windows;
    uint64_t missed_windows; /* These ended before their start was seen. They are left out, with their operations. */
    uint64_t lateness;       /* This sums the delays from each window's two marks to our reading of the counters. */
    bool marks_are_unmatched;
};

/* A zeroed struct is empty. */
struct counts {
    const char *command, *window;
    size_t event_count;
    VECTOR(struct counted_run) runs;
    VECTOR(struct diagnostic_record) diagnostics;
    struct arena arena;
};

/* Adds a diagnostic, unless one with the same message is there already. */
void counts_add_diagnostic(struct counts *counts, enum diagnostic_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

void counts_free(struct counts *counts);
