/* A stretch of code whose samples belong together, and its annotated listing. */
#pragma once

#include "analyze/model/loop.h"
#include "analyze/model/notes.h"
#include "isa/isa.h"

struct hot_block {
    const struct code *code;
    uint32_t start, instruction_count;
    const struct hot_loop *loop;
    struct tally *tally; /* These are the samples blamed on it. */
    size_t event_count;
};

struct listed_instruction {
    struct instruction instruction; /* Its length is 0 where the code is missing. */
    uint32_t offset;
    const uint8_t *bytes; /* This is NULL if there are none, as in an imported listing. */
    const char *mnemonic, *operands;
    const struct tally *samples, *blamed;
    bool blame_is_uncertain; /* Its samples were left here, since no single instruction must have run before it. */
    bool is_jump_target, is_margin, is_slow_path, is_in_chain;
    const struct hot_loop *loop; /* This is the innermost loop around it, or NULL. */
    const struct frame *frame;   /* This is the innermost frame, or NULL. */
    note_set note_kinds;
    const struct note *notes;        /* Their texts are interned. */
    const struct observed *observed; /* This is NULL if no walk came here. */
};

enum { CHAIN_LIMIT = 3 };

struct chain_link {
    const char *method, *file;
    uint32_t line;
    const struct code *code;
    bool follows_gap; /* Callers between the link before and this one are left out. */
};

/* A few callers, innermost first. A chain with no links holds the samples that have no known caller. */
struct caller_chain {
    struct chain_link links[CHAIN_LIMIT];
    size_t link_count;
    struct tally *tally;
    size_t event_count, order;
};

typedef VECTOR(struct caller_chain) chain_list;

struct region {
    const struct code *code;
    uint32_t start, end;               /* These are offsets into the code. */
    uint32_t margin_start, margin_end; /* The context that is listed around it may reach this far. */
    uint32_t instruction_count;
    bool is_loop;
    uint32_t loop_start; /* This is the header of its hottest loop. */
    struct tally *tally;
    size_t event_count;
    /* The rest is filled in only for the regions that are listed. */
    VECTOR(struct listed_instruction) listing;
    VECTOR(struct hot_block) blocks;
    VECTOR(const struct hot_loop *) loops; /* Each comes after the one around it. */
    chain_list callers;                    /* Every sample that has a stack is in one. The hottest comes first. */
};

typedef VECTOR(struct region) region_vector;

static inline void region_free(struct region *region)
{
    vector_free(&region->listing);
    vector_free(&region->blocks);
    vector_free(&region->loops);
    vector_free(&region->callers);
}
