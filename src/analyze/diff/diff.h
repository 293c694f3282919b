/* The diff model: what two sets of runs cost, method by method, and how their hot code differs. Only the first event
 * counts. */
#pragma once

#include "analyze/report/report.h"

/* That any interval of a diff misses: it is shared out among the methods by their cost. */
#define DIFF_ERROR_CHANCE 0.01

enum { BEFORE, AFTER, SIDE_COUNT };

struct diff_options {
    struct selection selection;
    double threshold; /* Compare the code of loops and methods with this share, in percent, on either side. */
    enum syntax syntax;
};

/* Costs are weights, for each operation or each run. */
struct comparison {
    const char *name, *signature;
    double cost[SIDE_COUNT];
    double low, high; /* The interval of `after / before - 1`. `high` may be INFINITY. */
    bool is_significant;
};

/* One row of two listings side by side. An instruction that only one side has is NULL on the other. */
struct aligned_row {
    const struct listed_instruction *instructions[SIDE_COUNT];
};

struct code_change {
    const char *kind, *text;
};

/* A hot loop, or a hot method that has none, with its counterpart. */
struct diff_region {
    struct diff_subject {
        const struct code *code; /* NULL if this side has no counterpart. */
        const struct hot_loop *loop;
        double share;
        VECTOR(const struct listed_instruction *) instructions; /* Without padding and slow paths. */
    } sides[SIDE_COUNT];
    VECTOR(struct aligned_row) rows;
    VECTOR(struct code_change) changes;
    bool is_same; /* But for addresses, registers and copies between them. */
};

struct diff_side {
    const char *name;
    size_t run_count;
    uint64_t samples, operations;
    struct report *report; /* Of the run whose cost is the median; its code is what is compared. */
};

struct diff {
    struct diff_side sides[SIDE_COUNT];
    const char *event, *window;
    bool is_time, is_per_operation;
    struct comparison total;
    VECTOR(struct comparison) methods;    /* The greatest difference first. */
    VECTOR(struct comparison) time_kinds; /* Named by their titles, with their names as signatures. */
    VECTOR(struct diff_region) regions;
    VECTOR(struct diagnostic) diagnostics;
    VECTOR(struct region *) listings;
    struct arena arena;
};

/* Each side is a name for messages, and its recordings' paths, which end with NULL. */
struct diff_input {
    const char *name;
    const char *const *paths;
};

struct error *diff_new(const struct diff_input inputs[SIDE_COUNT], const struct diff_options *options,
                       struct diff **result);

/* `after / before - 1`. False if there was nothing before. */
bool comparison_change(const struct comparison *comparison, double *change);

/* The total, else the first method with 1% of the cost, that is significantly up by more than `percent`; or NULL. */
const struct comparison *diff_find_regression(const struct diff *diff, double percent);

void diff_free(struct diff *diff);
DEFINE_AUTO_POINTER(struct diff, diff_free)
