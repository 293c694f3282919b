/* The report model: all that a view shows, already computed. Each tally pointer has one entry an event. */
#pragma once

#include "analyze/idioms/note_kinds.h"
#include "profile/profile.h"

struct report_options {
    double threshold;   /* In percent of the first event. */
    const char *method; /* A glob: list these methods whole, in place of the hot regions. */
    uint32_t loop;      /* If not 0: list only the loop of this number. */
    enum syntax syntax;
    bool blocks; /* Make the table of basic blocks. */
    bool no_source;
    const char *source_path;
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

/* A natural loop. Slow paths that leave it and come back are not part of its extent or its shape. */
struct hot_loop {
    const struct code *code;
    uint32_t number;             /* Its place in the report's loops, from 1; 0 if it is not among them. */
    uint32_t header, start, end; /* Offsets. */
    struct hot_loop *parent;
    uint32_t depth;                         /* 1 for an outermost loop. */
    uint32_t instruction_count, slow_count; /* With those of its inner loops. */
    bool has_inner_loop;
    bool has_shape;              /* Only innermost loops have. */
    uint16_t vector_bits;        /* 0 if it is scalar. See isa/operation.h. */
    uint32_t unroll;             /* 0 if that cannot be told. */
    const struct frame *frame;   /* Where it turns, or NULL. */
    struct tally *tally, *total; /* The blame on it, without and with its inner loops. */
    size_t event_count;
};

struct hot_block {
    const struct code *code;
    uint32_t start, instruction_count;
    const struct hot_loop *loop;
    struct tally *tally; /* Of blame. */
    size_t event_count;
};

/* A compiled method, at depth 0, or a call that was inlined into it. */
struct inline_node {
    const char *method, *signature;
    const char *file; /* With `line`, where it is called. */
    uint32_t line, depth;
    struct tally *self, *total;
};

struct inline_tree {
    const struct code *code;
    struct inline_node *nodes; /* Each is followed by its calls, the hottest first. */
    size_t count;
};

struct listed_instruction {
    struct instruction instruction; /* Its length is 0 where the code is missing. */
    uint32_t offset;
    const uint8_t *bytes; /* NULL if there are none, as in an imported listing. */
    const char *mnemonic, *operands;
    const struct tally *samples, *blamed;
    bool blame_is_uncertain; /* Its samples were left here, for want of one instruction that ran before it. */
    bool is_jump_target, is_margin, is_slow_path;
    const struct hot_loop *loop;      /* The innermost, or NULL. */
    const struct source_file *source; /* Of its frame, or NULL. See analyze/source/source_text.h. */
    note_set note_kinds;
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
    /* Only for the regions in `listed`. */
    VECTOR(struct listed_instruction) listing;
    VECTOR(struct hot_block) blocks;
    VECTOR(const struct hot_loop *) loops; /* Each comes after the one around it. */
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
    VECTOR(struct hot_loop *) loops;         /* Those with samples of their own, in code that was examined. */
    VECTOR(struct hot_block) blocks;         /* The same, if they were asked for. */
    VECTOR(struct inline_tree) inline_trees; /* Of the code that has listed regions. */
    struct tally *time_kinds[TIME_KIND_COUNT];
    struct region chosen_loop; /* What is listed for options.loop. */
    VECTOR(struct diagnostic) diagnostics;
    /* The share of CPU time that went to a kernel that could not be sampled; negative if that does not apply. */
    double unsampled_kernel_share;
    struct map loops_by_code;
    struct origins *origins;
    struct source_text *source_text; /* NULL with options.no_source. */
};

/* Everything is hottest first. The profile must outlive the report, which allocates in its arena. */
NEVER_NULL struct report *report_new(struct profile *profile, const struct report_options *options);

/* Any piece of code, whole, with its listing. `tree` may be NULL. Free the result with region_free. */
struct region report_list_code(struct report *report, const struct code *code, enum syntax syntax,
                               struct inline_tree *tree);

void region_free(struct region *region);

bool report_has_samples(const struct report *report);

/* The share of one event, from 0 to 1. */
double report_share(const struct report *report, const struct tally *tally, size_t event);

/* How many operations the selected windows did, or 0 if that is not known. */
uint64_t report_operations(const struct report *report);

void report_free(struct report *report);
DEFINE_AUTO_POINTER(struct report, report_free)
