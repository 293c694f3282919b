/* What lies behind the rows of "Where the Time Goes": their instructions, and the fields, classes and calls of those.
 */
#pragma once

#include "analyze/model/frame.h"
#include "analyze/model/notes.h"
#include "profile/model/calls.h"

enum subject_kind {
    SUBJECT_FIELD,
    SUBJECT_ALLOCATED_CLASS,
    SUBJECT_CHECKED_CLASS,
    SUBJECT_CALL_SITE,
    SUBJECT_KIND_COUNT
};

/* The time of all instructions that deal with one field, class or call site. */
struct subject_row {
    enum subject_kind kind;
    const char *name; /* For a call site this is the callee, or NULL if there are several or it is not known. */
    /* This is the call site, which may not be known. For the other kinds it is the line of the hottest instruction. */
    const struct frame *frame;
    struct tally *tally;
    uint64_t hottest_weight;
    uint32_t instruction_count;
    bool has_several_callees;
    size_t event_count, order;
};

/* An instruction with samples of the kind that --kind names. */
struct kind_instruction {
    const struct code *code;
    uint32_t offset;
    const char *mnemonic, *operands; /* These are NULL where the code is missing. */
    const struct note *notes;
    const struct frame *frame;
    struct tally *tally;
    size_t event_count;
};

/* The samples at one instruction that have the same event, kind of thread and callers. */
struct time_piece {
    const struct code *code;
    const struct call_path *path; /* This is NULL if they have no stack. */
    struct frame *frame;          /* This is the innermost. */
    const char *subject;          /* This is the field or the class that the instruction deals with, or NULL. */
    uint32_t instruction, offset; /* They are blamed on this instruction. */
    uint16_t event;
    uint8_t role; /* This is an enum thread_role. */
    struct time_class time;
    struct tally tally;
};

typedef VECTOR(struct time_piece) time_piece_vector;

struct time_totals {
    struct tally *parts[TIME_PART_COUNT];
    VECTOR(struct subject_row) subjects;
    VECTOR(struct kind_instruction) instructions;
    /* These are the first event's pieces of allocation, barriers, locks, the runtime and the kernel. */
    time_piece_vector overheads;
};

static inline void time_totals_free(struct time_totals *totals)
{
    vector_free(&totals->subjects);
    vector_free(&totals->instructions);
    vector_free(&totals->overheads);
}
