/* Finds the basic blocks of a piece of code, their dominators, and its natural loops. */
#pragma once

#include "analyze/code/disassembly.h"

#define NO_INDEX UINT32_MAX

struct block {
    uint32_t first, end; /* These are indexes of instructions. */
    /* The block falls through to the first of these, and jumps to the second. Each may be NO_INDEX. */
    uint32_t successors[2];
    uint32_t first_case, case_count; /* This range of `cases` has where its jump through a table was seen to go. */
    uint32_t loop;                   /* This is the innermost loop that the block is in, or NO_INDEX. */
    uint32_t dominator;              /* This is the nearest block that dominates it, or NO_INDEX for an entry. */
    uint32_t first_predecessor, predecessor_count;
    uint32_t rank, dominated_count; /* This range of `by_rank` has the block and those that it dominates. */
};

struct loop {
    uint32_t header, parent;
    bool has_inner_loop;
};

/* A zeroed struct is empty. */
struct flow_graph {
    VECTOR(struct block) blocks;
    VECTOR(struct loop) loops; /* An inner loop comes before the one around it. */
    VECTOR(uint32_t) cases;
    uint32_t *predecessors;
    uint32_t *by_rank; /* Each block comes after its predecessors, but for the edges that close a cycle. */
};

/* `graph` must be empty, and the instructions must have their jump targets set. */
void flow_graph_build(struct flow_graph *graph, const disassembly *instructions, const table_jump_vector *table_jumps);

/* Returns the index of the block that has this instruction. */
uint32_t flow_graph_block_of(const struct flow_graph *graph, size_t instruction);

/* Returns true if the block is in the loop, or in a loop inside it. */
bool flow_graph_loop_has(const struct flow_graph *graph, uint32_t loop, uint32_t block);

/* Returns true if every path to the block `below` goes through the block `above`. */
static inline bool flow_graph_dominates(const struct flow_graph *graph, uint32_t above, uint32_t below)
{
    const struct block *blocks = graph->blocks.items;
    return blocks[below].rank - blocks[above].rank < blocks[above].dominated_count;
}

void flow_graph_free(struct flow_graph *graph);
