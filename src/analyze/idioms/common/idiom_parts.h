/* What the idioms are made of: paths, comparisons, addresses, and ways to note a whole sequence. */
#pragma once

#include "analyze/code/code_analysis.h"

enum side { FALLS_THROUGH, TAKEN };

struct mark {
    enum note_kind kind;
    const char *text; /* NULL for the kind's title. */
};

/* An address, as an object and an offset into it, with the decoding of a compressed reference seen through. */
struct address {
    struct value object; /* Its offset is 0, but for a constant. */
    int64_t offset;
    struct value index; /* VALUE_NONE if there is none. */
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

/* The instruction that made a value, if it has this verb and nothing was added since; else NO_INDEX. */
uint32_t made_by(const struct code_analysis *analysis, struct value value, enum verb verb);

/* The instruction whose outcome a branch goes by, or NO_INDEX. It may be the branch itself. */
uint32_t comparison_of(const struct code_analysis *analysis, uint32_t branch);

/* True if it compares with zero, or tests a register against itself. */
bool compares_with_zero(const struct code_analysis *analysis, uint32_t comparison);

/* The instruction that reads the memory which `index` works on as its `input`th: itself, a load, or NO_INDEX. */
uint32_t reader_for(const struct code_analysis *analysis, uint32_t index, size_t input);

/* True if it accesses a field of the JVM's thread. */
bool accesses_thread(const struct code_analysis *analysis, uint32_t index);

struct address address_of(const struct code_analysis *analysis, uint32_t index);

/* The reference, without its decoding. */
struct value object_of(const struct code_analysis *analysis, struct value value);

/* The first instruction on one side of a branch, or NO_INDEX. */
uint32_t side_start(const struct code_analysis *analysis, uint32_t branch, enum side side);

/* The call or jump out of the code that `start` comes to without any choice, or NO_INDEX. */
uint32_t path_end(const struct code_analysis *analysis, uint32_t start);

/* True if `index` is not NO_INDEX, and goes to something with one of these in its name, in any case. */
bool goes_to(const struct code_analysis *analysis, uint32_t index, const char *const *parts);
#define GOES_TO(analysis, index, ...) goes_to(analysis, index, (const char *const[]){__VA_ARGS__, NULL})

/* The reason of the uncommon trap that a path ends in: "" if that is not known, and NULL if it is none. */
const char *trap_reason(const struct code_analysis *analysis, uint32_t end);

/* Notes an instruction, and the copies and constants that lie just before it for its sake. NO_INDEX is ignored. */
void mark_instruction(struct code_analysis *analysis, uint32_t index, struct mark mark);

/* Notes a branch and its comparison. */
void mark_decision(struct code_analysis *analysis, uint32_t branch, struct mark mark);

/* Notes the path from `start` to its end as a slow path, and with `rejoins` the way back too. */
void mark_slow_path(struct code_analysis *analysis, uint32_t start, bool rejoins, struct mark mark);

/* The blocks that only one side of a branch leads to, as a range of `by_rank`. Empty if they exceed `limit`
 * instructions. */
struct block_range {
    const uint32_t *first, *end;
};
struct block_range side_blocks(const struct code_analysis *analysis, uint32_t branch, enum side side, uint32_t limit);

#define each_instruction_in(index, analysis, range)                                                                    \
    for (const uint32_t *block_ = (range).first; block_ < (range).end; block_++)                                       \
        for (uint32_t index = (analysis)->graph.blocks.items[*block_].first;                                           \
             (index) < (analysis)->graph.blocks.items[*block_].end; (index)++)

/* Padding gets no notes. */
void mark_plainly(struct code_analysis *analysis, uint32_t index, struct mark mark);
