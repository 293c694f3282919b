/*
 * The report model: all that a view shows, already computed. analyze/report/report_builder.h makes it, and nothing
 * changes it afterwards. Every list has its hottest entry first.
 */
#pragma once

#include "analyze/model/code_excerpt.h"
#include "analyze/model/deoptimisations.h"
#include "analyze/model/diagnostic.h"
#include "analyze/model/finding.h"
#include "analyze/model/region.h"
#include "analyze/model/time_totals.h"
#include "profile/model/profile.h"

struct listed_kind {
    bool is_set;
    struct time_class row;
};

struct report_options {
    double threshold;        /* A region is listed if it has this percentage of the first event. */
    const char *method;      /* The methods that match this glob are listed whole, in place of the hot regions. */
    uint32_t loop;           /* If this is not 0, only the loop with this number is listed. */
    struct listed_kind kind; /* The instructions behind this row of time are listed, in place of regions. */
    enum syntax syntax;
    bool asks_llvm_mca;                /* Run it on the hottest loops, if it is installed. */
    bool is_companion;                 /* It shares a page with another report, and leaves most of the room to that. */
    bool blocks;                       /* Make the table of basic blocks. */
    uint32_t merge_margin;             /* Samples this many bytes apart, or fewer, are in one region. */
    uint32_t print_margin;             /* This many instructions are listed before and after a region. */
    bool merge_methods;                /* Each compilation is one region, however far apart its samples are. */
    bool skip_interpreter, skip_stubs; /* List none of their regions. */
};

#define REPORT_DEFAULTS ((struct report_options){.threshold = 10, .merge_margin = 128, .print_margin = 4})

/* A row of any table. A field that its table does not have is NULL or 0. */
struct row {
    const char *name, *signature, *origin, *file;
    enum code_kind kind;
    uint32_t line;
    const struct code *code; /* Only the table of compilations has this. */
    struct tally *tally;
    size_t event_count, order;
};

typedef VECTOR(struct row) row_table;

/* A compiled method, at depth 0, or a call that was inlined into it. */
struct inline_node {
    const char *method, *signature;
    const char *file; /* This and `line` say where it is called. */
    uint32_t line, depth;
    struct tally *self, *total;
};

struct inline_tree {
    const struct code *code;
    struct inline_node *nodes; /* Each is followed by its calls, the hottest first. */
    size_t count;
};

/* The instruction that a call path's samples are blamed on. */
struct path_blame {
    uint32_t offset;
    bool is_uncertain;
    struct time_class time;
    struct time_class
        filtered_time; /* A filter has all code examined, and then gives this. It needs DETAIL_TIMELINE. */
    struct frame *frame;
};

/* Why a stack is broken. The first is for those that were taken by frame pointers alone. */
enum break_cause {
    BREAK_FRAME_POINTER,
    BREAK_TOO_DEEP,
    BREAK_NO_RULE,
    BREAK_NO_CODE,
    BREAK_UNREADABLE,
    BREAK_CHANGED,
    BREAK_CAUSE_COUNT
};

/* The waits at one line of the program's own code, in one call and for one class of lock. */
struct wait_row {
    const struct frame *own; /* This is the innermost frame if none is the program's. */
    const char *call, *lock; /* Each may be NULL. */
    struct tally tally;
    size_t order;
};

struct report {
    const struct profile *profile;
    struct report_options options;
    size_t event_count;
    struct findings findings;
    deoptimisation_table deoptimisations;

    /* Each of these tables has every sample exactly once. */
    row_table origins, methods, compilations, innermost, lines;
    region_vector regions;
    struct tally *time_kinds[TIME_KIND_COUNT];
    struct time_totals time_totals;

    VECTOR(struct region *) listed;
    VECTOR(struct inline_tree) inline_trees; /* Each piece of code that has a listed region has one. */
    VECTOR(struct hot_loop *) loops;         /* These have samples of their own, in code that was examined. */
    VECTOR(struct hot_block) blocks;         /* So do these, if they were asked for. */

    /* If there are stacks, this has an entry for each call path: the code in which its stack broke off, or NULL. */
    const struct code **stack_breaks;
    uint64_t whole_stacks, broken_stacks[BREAK_CAUSE_COUNT]; /* These count the first event's samples. */
    VECTOR(struct wait_row) waits;                           /* With --waits, this has all the blocked time. */
    /* From DETAIL_PATHS on, these have an entry for each of the profile's call paths, and for each call site. */
    struct path_blame *path_blames;
    const struct frame **site_frames;
    /* With DETAIL_TIMELINE, all code that has samples, makes calls or is listed has an excerpt. */
    VECTOR(struct code_excerpt) excerpts;
    region_vector filtered_regions; /* With that detail too, these are the regions whose samples a filter counts. */
    const struct report *of_waits;  /* So may this be: the report of the same selection with --waits. */

    /* This share of CPU time went to a kernel that could not be sampled. It is negative if that does not apply. */
    double unsampled_kernel_share;
    uint64_t damaged_line_tables;
    name_vector newer_sources; /* These files of the listed regions changed after the recording was made. */
    diagnostic_vector diagnostics;
    struct arena arena; /* It holds the tallies, notes and messages. */
};

enum break_cause break_cause_of(const struct call_path *path);

/* Returns the name that JSON has for the cause. */
const char *break_cause_name(enum break_cause cause);

bool report_has_samples(const struct report *report);

/* Returns the share of one event, from 0 to 1. */
double report_share(const struct report *report, const struct tally *tally, size_t event);

void report_free(struct report *report);
