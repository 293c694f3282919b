/* What the selected walks of the look-ahead saw, summed up. Offsets lead into one piece of code. */
#pragma once

#include "base/vector.h"
#include "profile/model/walk_ratio.h"
#include "recording/walk_stop.h"

struct run_sums {
    uint32_t start, end;
    uint64_t count;
    double weighted; /* Here each walk counts as much as a short one. */
    double in_all;   /* This estimates how often it ran in the whole of the selected time, if the work is known. */
};

struct path_sums {
    const struct run_sums *runs; /* Only their bounds are set. */
    size_t run_count;
    double weighted;
};

struct target_sums {
    const char *name, *receiver; /* They are interned, and may be NULL. */
    int64_t distance;
    struct walk_ratio share;
};

struct sharing_sums {
    uint64_t tid, other_tid, count;
    uint64_t read_bytes, written_bytes, other_read_bytes, other_written_bytes;
    const struct code *other_code;
    uint32_t other_offset;
};

enum { STRIDE_CANDIDATES = 4 };

struct access_sums {
    uint64_t count, walks, footprint, widest_footprints[2];
    double steps, new_lines, near_lines, after_load, chained;
    struct stride_sums {
        int64_t stride;
        double steps;
    } strides[STRIDE_CANDIDATES];
};

struct site_sums {
    uint32_t offset;
    bool is_counter; /* Its steps measure the work of a thread. */
    uint64_t outcomes, taken, latest_outcomes, judged;
    double weighted_outcomes, doubtful;
    double cut_walks, in_cut_walks; /* These count the walks that the code itself soon ended, and their outcomes. */
    struct walk_ratio taken_share, missed_share;
    struct access_sums accesses;
    VECTOR(struct target_sums) targets;
    VECTOR(struct sharing_sums) sharings;
};

/* All zeros is empty. The sites are in order of offset, and in the profile's arena. */
struct observed_code {
    VECTOR(struct run_sums) runs;
    VECTOR(struct path_sums) paths;
    VECTOR(struct site_sums *) sites;
};

struct work_sums {
    double instructions, loads, stores, branches;
};

/* Why the work of the selected time is not known. */
enum work_gap { WORK_IS_KNOWN, WORK_LACKS_COUNTER, WORK_LACKS_THREADS, WORK_LACKS_CODE, WORK_VARIES };

struct look_ahead_sums {
    uint64_t walks, instructions, guesses;
    uint64_t reached;                /* This many went on for FAR_ENOUGH instructions, or to a system call. */
    uint64_t stops[WALK_STOP_COUNT]; /* These count the others. */
    uint64_t unread;                 /* This many could not read their first instruction. */
    uint64_t cpu_time;               /* This is of the whole runs. */
    struct work_sums work;
    enum work_gap work_gap;
    uint64_t counter_count; /* This many instructions' counters measured it. */
    bool has_all_scales;    /* All of that work is in the runs' `in_all`. */
    uint64_t working_time;  /* The threads that did that work ran for this long. */
};

enum { FAR_ENOUGH = 10000 };

/* Returns NULL if nothing was seen at the offset. */
static inline const struct site_sums *observed_code_site(const struct observed_code *observed, uint32_t offset)
{
    size_t at = vector_partition(&observed->sites, site, (*site)->offset < offset);
    return at < observed->sites.count && observed->sites.items[at]->offset == offset ? observed->sites.items[at] : NULL;
}

static inline void observed_code_free(struct observed_code *observed)
{
    vector_each (site, &observed->sites) {
        vector_free(&(*site)->targets);
        vector_free(&(*site)->sharings);
    }
    vector_free(&observed->runs);
    vector_free(&observed->paths);
    vector_free(&observed->sites);
}
