/*
 * The diff model: what two sets of runs cost, method by method, and how their hot code differs. Only the first event
 * counts. analyze/diff/diff_builder.h makes it, and nothing changes it afterwards.
 */
#pragma once

#include "analyze/model/report.h"
#include "base/text.h"

/* This is the chance that any interval of a diff misses. It is shared out among the methods by their cost. */
#define DIFF_ERROR_CHANCE 0.01

enum { BEFORE, AFTER, SIDE_COUNT };

/* Costs are weights, for each operation or each run. */
struct comparison {
    const char *name, *signature;
    double cost[SIDE_COUNT];
    double low, high; /* These bound `after / before - 1`. `high` may be INFINITY. Without a verdict, both are NAN. */
    bool is_significant;
};

/* One row of two listings side by side. An instruction that only one side has is NULL on the other. */
struct aligned_row {
    const struct listed_instruction *instructions[SIDE_COUNT];
};

enum change_kind {
    CHANGE_INLINING_LOST,
    CHANGE_INLINING_GAINED,
    CHANGE_CALL_APPEARED,
    CHANGE_CALL_VANISHED,
    CHANGE_VECTORISATION_LOST,
    CHANGE_VECTORISATION_GAINED,
    CHANGE_VECTOR_WIDTH,
    CHANGE_UNROLL,
    CHANGE_TIER,
    CHANGE_GC_BARRIER_CHANGED,
    CHANGE_OPERANDS,
    CHANGE_PREDICTABILITY,
    CHANGE_ACCESS_PATTERN,
    CHANGE_FOOTPRINT,
    CHANGE_TARGETS,
    CHANGE_NEW,
    CHANGE_GONE,
    CHANGE_NOTE_APPEARED,
    CHANGE_NOTE_VANISHED,
};

struct code_change {
    enum change_kind kind;
    enum note_kind note; /* For the last two kinds, this is the note that came or went. */
    const char *text;
};

/* One side's version of some hot code. */
struct diff_subject {
    const struct code *code; /* This is NULL if the side has no counterpart. */
    const struct hot_loop *loop;
    double share;
    VECTOR(const struct listed_instruction *) instructions; /* Padding and slow paths are left out. */
    const struct listed_instruction *whole; /* This is the listing of all its code, into which `instructions` point. */
    size_t whole_count;
};

/* A hot loop, or a hot method that has none, with its counterpart. */
struct diff_region {
    struct diff_subject sides[SIDE_COUNT];
    VECTOR(struct aligned_row) rows;
    VECTOR(struct code_change) changes;
    /* The subjects' instructions differ at most in addresses, in where values are kept, and in copies of those. */
    bool is_same;
};

/* A finding that went, came or stayed. It is NULL on a side that does not have it. */
struct finding_change {
    const struct finding *sides[SIDE_COUNT];
    bool is_certain; /* This is false if the side without it could not be judged in full. */
};

struct diff_side {
    const char *name;
    size_t run_count;
    uint64_t samples, operations;
    const struct report *report; /* It is of the run whose cost is the median, and its code is what is compared. */
};

struct diff {
    struct diff_side sides[SIDE_COUNT];
    const char *event, *window;
    bool is_time, is_per_operation;
    bool is_limited_in_time; /* Only the time up to --to counts. */
    bool has_verdict; /* If a run is incomplete, this is false, a diagnostic says why, and nothing is significant. */
    struct comparison total;
    struct comparison wall; /* Its costs are nanoseconds on the clock. They are 0 if some run does not tell its time. */
    /* Its costs are the mean blocked time of the working threads. They are 0 if some run does not tell that. */
    struct comparison blocked;
    struct comparison
        all_blocked; /* Its costs are the time in which no thread ran or waited for a CPU, or 0 likewise. */
    /* The threads ran, or waited for a CPU, this much longer. Others that wait for them are blocked for as long. */
    double added_busy_time;
    VECTOR(struct comparison) methods; /* The greatest difference comes first. */
    /* Each of these has the kind's title as its name, and the kind's JSON name as its signature. */
    VECTOR(struct comparison) time_kinds;
    VECTOR(struct diff_region) regions;
    VECTOR(struct finding_change) findings;
    diagnostic_vector diagnostics;
    struct arena arena; /* It holds the names and messages. */
};

/* Returns the name that JSON has for the kind of the change. */
struct short_text code_change_name(const struct code_change *change);

/* Returns "went", "came" or "stayed". */
const char *finding_change_name(const struct finding_change *change);

/* Gives `after / before - 1`, or returns false if there was nothing before. */
bool comparison_change(const struct comparison *comparison, double *change);

/* Returns the total, else the first method with 1% of the cost, that is significantly up by over `percent`; or NULL. */
const struct comparison *diff_find_regression(const struct diff *diff, double percent);

/*
 * Returns the part of the earlier wall time that a significant rise in blocked time has added, or 0. What a busier
 * machine or more work can explain is left out.
 */
double diff_added_waiting(const struct diff *diff);

/* Tells whether wall time rose significantly, and by more than the total can explain. */
bool diff_wall_rose_alone(const struct diff *diff);

/* Returns the first reason why there is no verdict, or NULL if there is one. */
const char *diff_objection(const struct diff *diff);

void diff_free(struct diff *diff);
