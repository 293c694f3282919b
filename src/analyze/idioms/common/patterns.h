/*
 * Answers the questions that idioms are recognised by: what a branch compares, what an address points into, and where a
 * path leads. Instructions are given and returned as indexes.
 */
#pragma once

#include "analyze/code/code_analysis.h"

enum side { FALLS_THROUGH, TAKEN };

/* This is an address as an object and an offset into it. The decoding of a compressed reference is left out. */
struct address {
    struct value object; /* This value's own offset is 0, unless it is a constant. */
    int64_t offset;
    struct value index; /* This is VALUE_NONE if the address has no index. */
};

static inline const struct operands *operands_of(const struct code_analysis *analysis, uint32_t index)
{
    return &analysis->values.operands[index];
}

static inline bool is_branch(const struct code_analysis *analysis, uint32_t index)
{
    return analysis_instruction(analysis, index)->flow == FLOW_BRANCH;
}

static inline bool is_unsigned(const struct code_analysis *analysis, uint32_t branch)
{
    enum condition condition = analysis->operations[branch].condition;
    return condition == IF_UNSIGNED_ABOVE || condition == IF_UNSIGNED_BELOW;
}

/* Returns the instruction that made a value, if it has this verb and nothing was added since. Else returns NO_INDEX. */
uint32_t made_by(const struct code_analysis *analysis, struct value value, enum verb verb);

/* Returns the instruction whose outcome a branch depends on, which may be the branch itself, or NO_INDEX. */
uint32_t comparison_of(const struct code_analysis *analysis, uint32_t branch);

/* Returns true if the instruction compares with zero, or tests a register against itself. */
bool compares_with_zero(const struct code_analysis *analysis, uint32_t comparison);

/*
 * Returns the instruction that reads an input of `index` from memory, which is `index` itself or an earlier load.
 * Returns NO_INDEX if that input does not come from memory.
 */
uint32_t load_of_input(const struct code_analysis *analysis, uint32_t index, size_t input);

/* Returns true if the instruction accesses a field of the JVM's thread. NO_INDEX gives false. */
bool accesses_thread(const struct code_analysis *analysis, uint32_t index);

/* Returns the address of the instruction's memory operand. */
struct address address_of(const struct code_analysis *analysis, uint32_t index);

/* Returns the reference that a value was decoded from, or that it points into. */
struct value object_of(const struct code_analysis *analysis, struct value value);

/* Returns the first instruction on one side of a branch, or NO_INDEX. */
uint32_t side_start(const struct code_analysis *analysis, uint32_t branch, enum side side);

/* Returns the instruction that runs next, or NO_INDEX after a branch and where the code is left. */
uint32_t next_on_path(const struct code_analysis *analysis, uint32_t index);

/*
 * Follows the path from `start` to its first call or jump out of the code. Returns NO_INDEX if it branches before that.
 */
uint32_t path_end(const struct code_analysis *analysis, uint32_t start);

/*
 * Returns true if the instruction calls or jumps to something that has one of `parts` in its name, in upper or lower
 * case. `parts` ends with NULL. NO_INDEX gives false.
 */
bool goes_to(const struct code_analysis *analysis, uint32_t index, const char *const *parts);
#define GOES_TO(analysis, index, ...) goes_to(analysis, index, (const char *const[]){__VA_ARGS__, NULL})

/*
 * Returns the reason of the uncommon trap that `end` calls, "" if the reason is unknown, or NULL if it calls no trap.
 */
const char *trap_reason(const struct code_analysis *analysis, uint32_t end);

/* This is a range of the flow graph's `by_rank`. */
struct block_range {
    const uint32_t *first, *end;
};

static inline struct block_range all_blocks(const struct code_analysis *analysis)
{
    const struct flow_graph *graph = &analysis->graph;
    return (struct block_range){.first = graph->by_rank, .end = graph->by_rank + graph->blocks.count};
}

/* Returns the blocks that only one side of a branch leads to, or none if they have more than `limit` instructions. */
struct block_range side_blocks(const struct code_analysis *analysis, uint32_t branch, enum side side, uint32_t limit);

#define each_instruction_in(index, analysis, range)                                                                    \
    for (const uint32_t *block_ = (range).first; block_ < (range).end; block_++)                                       \
        for (uint32_t index = (analysis)->graph.blocks.items[*block_].first;                                           \
             (index) < (analysis)->graph.blocks.items[*block_].end; (index)++)
