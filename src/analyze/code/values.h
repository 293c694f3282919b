/* Tells which value each operand holds, by following it through copies, additions of constants, and the stack. */
#pragma once

#include "analyze/code/flow_graph.h"
#include "isa/operation.h"

/* A value is an unknown, which `id` names, plus a constant. A plain constant keeps only its low 32 bits. */
struct value {
    uint32_t id;
    int32_t offset;
};

enum { VALUE_NONE, VALUE_CONSTANT };

struct operands {
    struct value inputs[2], base, index, flags, result;
    struct value argument; /* At a call, this is the first argument by HotSpot's convention. */
    bool is_on_stack;      /* The memory operand is on the stack. */
};

struct values {
    const struct flow_graph *graph;
    const struct operation *operations;
    struct operands *operands; /* This has an entry for each instruction. */
    struct value *exits;       /* This has what each register and stack slot holds at the end of each block. */
    size_t count;
};

/*
 * Fills in `values`, which borrows the graph and the operations. Returns false, and knows nothing, for code that is too
 * large or too tangled. Either way, the caller frees `values`.
 */
bool values_find(struct values *values, const struct flow_graph *graph, const struct operation *operations,
                 const struct semantics *semantics);

/* Returns the instruction that made the value, or NO_INDEX. */
uint32_t values_definer(const struct values *values, struct value value);

/* Returns what an instruction puts in the registers that it clobbers, such as the second of a pair that it loads. */
struct value values_second_result(uint32_t index);

/* Returns the block at whose start several values merge into this one, or NO_INDEX. */
uint32_t values_merge_block(const struct values *values, struct value value);

/* Returns what a merged value is on the way in from one predecessor of its block. */
struct value values_incoming(const struct values *values, struct value merged, uint32_t predecessor);

/* Returns what a register held when the code was entered. */
struct value value_on_entry(uint8_t reg);

/* Returns the register that held this value when the code was entered, or NO_REGISTER. */
uint8_t value_entry_register(struct value value);

/* Sets `step` to how much the value grows with each turn of a loop. Returns false if that varies. */
bool values_step(const struct values *values, struct value value, uint32_t loop, int64_t *step);

static inline bool values_equal(struct value a, struct value b)
{
    return a.id == b.id && a.offset == b.offset;
}

void values_free(struct values *values);
