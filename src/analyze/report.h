/* The report model: all that a view shows, already computed. Each tally pointer has one entry an event. */
#pragma once

#include "profile/profile.h"

struct report_options {
    double threshold;   /* In percent of the first event. */
    const char *method; /* A glob: list these methods whole, in place of the hot regions. */
    enum syntax syntax;
    uint32_t merge_margin;             /* Samples this many bytes apart, or fewer, are in one region. */
    uint32_t print_margin;             /* Instructions around a region. */
    bool merge_methods;                /* One region a compilation, however far apart its samples are. */
    bool skip_interpreter, skip_stubs; /* List none of their regions. */
};

#define REPORT_DEFAULTS ((struct report_options){.threshold = 10, .merge_margin = 128, .print_margin = 4})

/* A row of any table. A field that its table does not have is NULL or 0. */
struct row {
    const char *name, *signature, *source, *file;
    enum code_kind kind;
    uint32_t line;
    const struct code *code; /* In `compilations`. */
    struct tally *tally;
    size_t event_count, order;
};

typedef VECTOR(struct row) table;

struct frame {
    const char *method, *signature, *file;
    uint32_t line;
    int32_t bci; /* Negative if there is none. */
    const char *bytecode;
    const struct frame *caller;
};

struct note {
    const char *kind, *text;
    const struct note *next;
};

struct listed_instruction {
    struct instruction instruction; /* Its length is 0 where the code is missing. */
    uint32_t offset;
    const uint8_t *bytes;
    const char *mnemonic, *operands;
    const struct tally *samples, *blamed;
    bool blame_is_uncertain; /* Its samples were left here, for want of one instruction that ran before it. */
    bool is_margin;
    const struct frame *frame; /* The innermost, or NULL. */
    const struct note *notes;
};

struct region {
    const struct code *code;
    uint32_t start, end;               /* Offsets. */
    uint32_t margin_start, margin_end; /* How far its margins may reach. */
    uint32_t instruction_count;
    bool is_loop;
    uint32_t loop_start; /* The header of its hottest loop. */
    struct tally *tally;
    size_t event_count;
    VECTOR(struct listed_instruction) listing; /* Only for the regions in `listed`. */
};

struct diagnostic {
    const char *code, *message;
};

struct report {
    struct profile *profile;
    struct report_options options;
    size_t event_count;
    table sources, methods, compilations, innermost, lines;
    VECTOR(struct region) regions; /* All of them. */
    VECTOR(struct region *) listed;
    VECTOR(struct diagnostic) diagnostics;
    /* The share of CPU time that went to a kernel that could not be sampled; negative if that does not apply. */
    double unsampled_kernel_share;
};

/* Everything is hottest first. The profile must outlive the report, which allocates in its arena. */
NEVER_NULL struct report *report_new(struct profile *profile, const struct report_options *options);

bool report_has_samples(const struct report *report);

/* The share of one event, from 0 to 1. */
double report_share(const struct report *report, const struct tally *tally, size_t event);

/* How many operations the selected windows did, or 0 if that is not known. */
uint64_t report_operations(const struct report *report);

void report_free(struct report *report);
DEFINE_AUTO_POINTER(struct report, report_free)
