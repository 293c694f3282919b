/* What look-ahead saw of an instruction, or of a loop. A figure that rests on too little is NAN, or 0 if it is a count.
 */
#pragma once

#include "profile/model/code.h"

struct named_share {
    const char *name;
    double share, error;
};

/* The greatest share comes first. */
struct share_list {
    const struct named_share *items;
    size_t count;
};

struct shared_line {
    struct sharing_sums sums;
    bool is_false; /* Neither thread touches the bytes that the other writes. */
};

/* Why the walks' outcomes at a branch cannot stand for the program's. */
enum withholding { NOT_WITHHELD, WITHHELD_FOR_DATA, WITHHELD_FOR_CUTS };

struct observed {
    uint64_t executions;
    double taken, taken_error, mispredicted;
    enum withholding withheld;
    /* If its rates are withheld, this may have leaning ones, which still tell how the branch or the call behaves. */
    const struct observed *rough;
    bool has_stride;
    int64_t stride;
    uint64_t footprint;
    double new_lines, after_load, chained; /* These are shares of its accesses. */
    double
        far_lines; /* This share goes to a cache line too far away for a prefetcher to follow, unless it is regular. */
    struct share_list targets, receivers;
    const struct shared_line *shared_lines;
    size_t shared_line_count;
};

enum { USUAL_PATH_LIMIT = 3 };

struct observed_loop {
    double turns;         /* This is how often it goes round each time that it is entered. */
    double time_per_turn; /* This is in nanoseconds, with inner loops and calls. */
    struct loop_path {
        double share;
        uint32_t instruction_count, block_count;
        const uint32_t *block_starts;
    } paths[USUAL_PATH_LIMIT];
    size_t path_count;
};

/* A branch is called unpredictable from this estimate on, and predictable below the other. */
#define UNPREDICTABLE_SHARE 0.1
#define PREDICTABLE_SHARE 0.03

enum { SMALLEST_SCATTERING = 4096 };

/* Tells whether most of its accesses go to another cache line, at no regular step. */
static inline bool observed_is_scattered(const struct observed *observed)
{
    return !observed->has_stride && observed->new_lines >= 0.5 &&
           (!observed->footprint || observed->footprint >= SMALLEST_SCATTERING);
}
