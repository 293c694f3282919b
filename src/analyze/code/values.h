/* Which value each operand holds, followed through copies, additions of constants, and the stack. */
#pragma once

#include "analyze/code/flow_graph.h"
#include "isa/operation.h"

/* Something, plus a constant. A constant alone keeps only its low 32 bits. */
struct value {
    uint32_t id;
    int32_t offset;
};

enum { VALUE_NONE, VALUE_CONSTANT };

struct operands {
    struct value inputs[2], base, index, flags, result;
    struct value argument; /* Of a call: HotSpot's first. */
    bool is_on_stack;      /* Its memory operand is. */
};

struct values {
    const struct flow_graph *graph;
    const struct operation *operations;
    struct operands *operands; /* By instruction. */
    struct value *exits;       /* By block, then by register or stack slot. */
    size_t count;
};

/* False, and nothing is known, for code that is too large or too tangled. */
bool values_find(struct values *values, const struct flow_graph *graph, const struct operation *operations,
                 const struct semantics *semantics);

/* The instruction that made it, or NO_INDEX. */
uint32_t values_definer(const struct values *values, struct value value);

/* The block at whose start it is one of several, or NO_INDEX. */
uint32_t values_merge_block(const struct values *values, struct value value);

/* The value that is `a` on one of a block's two ways in, and `b` on the other. VALUE_NONE if there is none. */
struct value values_merged(const struct values *values, uint32_t block, struct value a, struct value b);

/* What a register held when the code was entered. */
struct value value_on_entry(uint8_t reg);

/* That register, or NO_REGISTER. */
uint8_t value_entry_register(struct value value);

/* How much it grows with each turn of a loop. False if that varies. */
bool values_step(const struct values *values, struct value value, uint32_t loop, int64_t *step);

static inline bool values_equal(struct value a, struct value b)
{
    return a.id == b.id && a.offset == b.offset;
}

void values_free(struct values *values);
