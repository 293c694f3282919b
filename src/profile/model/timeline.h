/*
 * Samples by time, thread and call path, for views that ask for it. Times count from the start of each recording, as
 * --from does, so several recordings lie on top of each other.
 */
#pragma once

#include "base/vector.h"
#include "profile/model/tally.h"

struct timeline_cell {
    uint64_t step;   /* The cell begins at this many times `step_length`. */
    uint32_t thread; /* This is an index into `threads`. */
    uint32_t path;   /* This is the number of one of the profile's call paths. */
    struct tally tally;
};

/* A thread that changes its name counts as two threads. */
struct timeline_thread {
    const char *name, *system_name; /* The first is the runtime's name for it, or else the same as the second. */
    uint32_t pid, tid;
};

enum timeline_kind { SPAN_GC_PAUSE, SPAN_COMPILATION, SPAN_WINDOW, SPAN_DEOPTIMISATION, SPAN_SELECTED };

struct timeline_span {
    enum timeline_kind kind;
    const char *name; /* A window has its own name, and a deoptimisation has that of its method. */
    uint64_t start, end;
    size_t recording;
};

/* A stretch of one thread's life, which was blocked for the time that is left. */
struct timeline_slice {
    uint32_t thread;
    uint64_t start, end, running, runnable;
};

/* All zeros is empty. */
struct timeline {
    uint64_t start, end;  /* All cells lie between these. */
    uint64_t step_length; /* It doubles as often as it must to keep the number of cells within bounds. */
    VECTOR(struct timeline_cell) cells;
    VECTOR(struct timeline_thread) threads;
    VECTOR(struct timeline_span) spans;
    VECTOR(struct timeline_slice) slices;
    bool has_blurred_slices; /* There were so many that unlike ones were joined across the edges of steps. */
};

void timeline_free(struct timeline *timeline);
