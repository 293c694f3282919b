/*
 * Samples by time, thread and call path, for views that ask for it. Times count from the start of each recording, as
 * --from does, so several recordings lie on top of each other.
 */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "profile/tally.h"

struct timeline_cell {
    uint64_t step;   /* It begins at this many times `step_length`. */
    uint32_t thread; /* An index. */
    uint32_t path;   /* A number in the profile's calls. */
    struct tally tally;
};

/* A thread that changes its name is two. */
struct timeline_thread {
    const char *name;
    uint32_t pid, tid;
};

enum timeline_kind { SPAN_GC_PAUSE, SPAN_COMPILATION, SPAN_WINDOW };

struct timeline_span {
    enum timeline_kind kind;
    const char *name; /* Of a window. */
    uint64_t start, end;
};

/* All zeros is empty. */
struct timeline {
    uint64_t start, end;  /* All cells lie between these. */
    uint64_t step_length; /* It doubles as often as it must to keep the number of cells within bounds. */
    VECTOR(struct timeline_cell) cells;
    VECTOR(struct timeline_thread) threads;
    VECTOR(struct timeline_span) spans;
    struct map cell_numbers, thread_numbers;
};

struct contents;
struct selection;

/* Before a recording's samples. Its marks must be in order of time. */
void timeline_add_recording(struct timeline *timeline, const struct contents *contents,
                            const struct selection *selection);

void timeline_add_sample(struct timeline *timeline, uint64_t elapsed, struct timeline_thread thread, uint32_t path,
                         struct tally tally);

void timeline_free(struct timeline *timeline);
