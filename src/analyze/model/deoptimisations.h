/* The table of deoptimisations, by method, place and cause. */
#pragma once

#include "profile/model/jit_decisions.h"

struct deoptimisation_row {
    /* Its names, lines and cause go for the whole row. Its time is the first one's. */
    struct deoptimisation_record first;
    const struct runtime *runtime; /* This is the first one's JVM. */
    uint64_t last_time;
    uint64_t time_left;    /* This much of the selected time came after the last one. */
    uint64_t traps;        /* Threads left the code this often. Without a log, only the traps that ended it count. */
    uint64_t compilations; /* This many were thrown away. */
    uint64_t compile_time; /* They took about this long to compile. */
    uint64_t discards;     /* The method was thrown away this often, with its loops' compilations counted as one. */
    bool is_logged;        /* The JVM's log vouches for all of the row. */
};

/* The row with the most discards and traps comes first. */
typedef VECTOR(struct deoptimisation_row) deoptimisation_table;

/* Returns the name that JSON has for the cause. */
const char *deoptimisation_cause_name(uint64_t cause);

/* Appends a phrase such as "trap unstable_if: a branch went a way that it had never gone". */
void deoptimisation_add_reason(struct buffer *out, const struct deoptimisation_record *record);
