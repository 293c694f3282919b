/* Basic blocks and natural loops. */
#pragma once

#include "analyze/code/disassembly.h"

#define NO_INDEX UINT32_MAX

struct block {
    uint32_t first, end; /* Instruction indexes. */
    uint32_t successors[2];
    uint32_t loop;      /* The innermost one that it is in, or NO_INDEX. */
    uint32_t dominator; /* The nearest, or NO_INDEX for an entry. */
    uint32_t first_predecessor, predecessor_count;
    uint32_t rank, dominated_count; /* It and the blocks that it dominates are these of `by_rank`. */
};

struct loop {
    uint32_t header, parent;
    bool has_inner_loop;
};

/* All zeros is empty. */
struct flow_graph {
    VECTOR(struct block) blocks;
    VECTOR(struct loop) loops; /* An inner loop comes before the one around it. */
    uint32_t *predecessors;
    uint32_t *by_rank; /* Each block comes after its predecessors, but for the edges that close a cycle. */
};

void flow_graph_build(struct flow_graph *graph, const disassembly *instructions);

/* The index of the block that has this instruction. */
uint32_t flow_graph_block_of(const struct flow_graph *graph, size_t instruction);

/* Directly, or in a loop inside it. */
bool flow_graph_loop_has(const struct flow_graph *graph, uint32_t loop, uint32_t block);

static inline bool flow_graph_dominates(const struct flow_graph *graph, uint32_t above, uint32_t below)
{
    const struct block *blocks = graph->blocks.items;
    return blocks[below].rank - blocks[above].rank < blocks[above].dominated_count;
}

void flow_graph_free(struct flow_graph *graph);
