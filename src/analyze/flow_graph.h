/* Basic blocks and natural loops. */
#pragma once

#include "analyze/disassembly.h"

#define NO_INDEX UINT32_MAX

struct block {
    uint32_t first, end; /* Instruction indexes. */
    uint32_t successors[2];
    uint32_t loop; /* The innermost one that it is in, or NO_INDEX. */
};

struct loop {
    uint32_t header, parent;
    bool has_inner_loop;
};

/* All zeros is empty. */
struct flow_graph {
    VECTOR(struct block) blocks;
    VECTOR(struct loop) loops;
};

void flow_graph_build(struct flow_graph *graph, const disassembly *instructions);

/* The index of the block that has this instruction. */
uint32_t flow_graph_block_of(const struct flow_graph *graph, size_t instruction);

/* Directly, or in a loop inside it. */
bool flow_graph_loop_has(const struct flow_graph *graph, uint32_t loop, uint32_t block);

void flow_graph_free(struct flow_graph *graph);
