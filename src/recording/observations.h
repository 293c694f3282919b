/* What one walk of the look-ahead saw, as tables of statistics. An address is always that of an instruction. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>

/* Every field of a row is a number of 64 bits, and their order is part of the format: add at the end only. */

/* The instructions in these bytes ran one after another. */
struct observed_run {
    uint64_t address, size, count;
};

/* A conditional branch, or a call or jump whose target varies. Outcomes that were guessed are not counted. */
struct observed_branch {
    uint64_t address, count, taken;
    uint64_t judged, missed; /* A model of a predictor was asked this often, and was wrong this often. */
    uint64_t is_doubtful;    /* It depended on memory that the program had already overwritten. */
};

struct observed_access {
    uint64_t address, count;
    int64_t stride;      /* This is the commonest step from one address to the next. */
    uint64_t regular;    /* This many steps were that one. */
    uint64_t new_lines;  /* This many went to another cache line. */
    uint64_t after_load; /* This many addresses came from a load since the access before. */
    uint64_t chained;    /* This many came, by way of any loads, from what the access itself had loaded. */
    uint64_t footprint;  /* This is 0 if it is not known yet. */
    uint64_t near_lines; /* This many went to another cache line no more than NEAR_STEP bytes away. */
};

struct observed_target {
    uint64_t address, count;
    uint64_t name, receiver; /* These are the ids of name records, or 0. */
    int64_t distance;        /* A jump went this far. It is 0 for a call, and for a jump to distant code. */
};

/* An instruction that stepped a counter evenly, and the work from the first of those steps to the last. */
struct observed_counter {
    uint64_t address, steps, instructions, loads, stores, branches;
    uint64_t deviation; /* This is the standard deviation of the instructions in a step, times 16. */
};

/* Two threads keep touching one cache line, and one of them writes. The masks have a bit for each of its bytes. */
struct observed_sharing {
    uint64_t address, read_bytes, written_bytes;
    uint64_t other_tid, other_address, other_read_bytes, other_written_bytes;
};

enum { CACHE_LINE_SIZE = 64, NEAR_STEP = 2048, DEVIATION_SCALE = 16 };

/* Most walks have this many instructions, and a report weighs a longer one like them. */
enum { SHORT_WALK = 12000 };

/* So many instructions even out what varies among them, so that even a single step may stand for all. */
#define SELF_EVENING_LENGTH 200000

/* A walk that is as long as this many steps of a counter should have met it. */
#define STEPS_IN_A_FAIR_WALK 4

/* All zeros is empty. */
struct observations {
    VECTOR(struct observed_run) runs;
    VECTOR(struct observed_branch) branches;
    VECTOR(struct observed_access) accesses;
    VECTOR(struct observed_target) targets;
    /* A path once round a loop is several runs. The first has the path's count, and the others have 0. */
    VECTOR(struct observed_run) paths;
    VECTOR(struct observed_counter) counters;
    VECTOR(struct observed_sharing) sharings;
};

void observations_encode(struct buffer *out, const struct observations *observations);

/* Replaces the contents. Returns false, and leaves them empty, if the bytes are malformed. */
bool observations_decode(struct bytes encoded, struct observations *observations);

/* Empties the tables, and keeps their memory. */
void observations_clear(struct observations *observations);

void observations_free(struct observations *observations);
