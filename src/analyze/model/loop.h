/* A natural loop, with its samples and its shape. */
#pragma once

#include "analyze/model/frame.h"
#include "analyze/model/observed.h"
#include "profile/model/code.h"

/* The longest chain of instructions that each turn hands to the next. Cycles are a typical processor's, for one turn.
 */
struct carried_chain {
    uint32_t instruction_count;  /* This is 0 if there is no chain but that of a counter, or if it is not known. */
    double cycles, other_cycles; /* The second is what a turn would take without any chain. */
};

/* What llvm-mca makes of the usual turn. */
struct mca_bound {
    const char *processor; /* This is NULL if llvm-mca was not asked, or gave no answer. */
    const char *limit;     /* This is "a chain", "dispatch" or "port NAME". */
    double cycles;
};

/* Slow paths that leave the loop and come back are not part of its extent or its shape. */
struct hot_loop {
    const struct code *code;
    uint32_t number;             /* The report numbers its loops from 1. This is 0 for a loop that is not among them. */
    uint32_t header, start, end; /* These are offsets into the code. */
    struct hot_loop *parent;
    uint32_t depth;                         /* An outermost loop has depth 1. */
    uint32_t instruction_count, slow_count; /* These include the instructions of its inner loops. */
    bool has_inner_loop;
    bool goes_through_table; /* Its extent then depends on which cases look-ahead saw. */
    bool has_shape;          /* Only an innermost loop can have the next two fields. */
    uint16_t vector_bits;    /* This is 0 if the loop is scalar, and may be VECTOR_SCALABLE. */
    uint32_t unroll;         /* This is 0 if it cannot be told. */
    bool has_some_vectors;   /* It is scalar, although a small part of its work is on vectors. */
    struct carried_chain chain;
    struct mca_bound mca;
    const struct frame *frame;   /* This is the line where it turns, or NULL. */
    struct tally *tally, *total; /* These are the samples blamed on it, without and with its inner loops. */
    size_t event_count;
    const struct observed_loop *observed; /* This is NULL if look-ahead has nothing to say of it. */
};
