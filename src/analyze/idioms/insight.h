/* All that can be told about one piece of code from its bytes: its flow, its values, and a note on each idiom. */
#pragma once

#include "analyze/code/study.h"
#include "analyze/code/values.h"
#include "analyze/idioms/note_kinds.h"

struct finding {
    enum note_kind kind;
    const char *text;
    struct finding *next;
};

struct instruction_insight {
    struct finding *findings; /* In the order of their kinds. */
    note_set kinds;
    uint32_t block;
    uint32_t fault_handler; /* Where it goes on if it faults on null, or NO_INDEX. */
    struct value object;    /* What an allocation's call makes, or a type check's branch tests. */
    bool is_slow_path;
    bool accesses_class; /* Its memory operand is HotSpot's own record of a class. */
    bool is_frame;       /* It builds or leaves the frame, calls or returns. */
};

struct insight {
    const struct study *study;
    const struct isa *isa;
    const struct semantics
        *semantics; /* NULL if there are no bytes to go by; then there are no operations or values. */
    uint32_t count;
    struct flow_graph graph;
    struct operation *operations;
    struct values values;
    bool has_values;
    uint8_t heap_base; /* The register that HotSpot keeps for it, or NO_REGISTER. */
    struct instruction_insight *each;
    struct arena arena;
};

/* The study must have been decoded, and must outlive the insight. */
void insight_open(struct insight *insight, const struct study *study, const struct isa *isa);

/* An instruction keeps its first note of each kind, but every comment. `text` must outlive the insight. */
void insight_note(struct insight *insight, uint32_t index, enum note_kind kind, const char *text);

/* The name of what a call or a jump out of the code goes to, or NULL. */
const char *insight_target(const struct insight *insight, uint32_t index);

/* The innermost frame, or NULL. */
const struct line_frame *insight_frame(const struct insight *insight, uint32_t index);

enum time_kind insight_time_kind(const struct insight *insight, uint32_t index);

static inline const struct instruction *insight_instruction(const struct insight *insight, uint32_t index)
{
    return &insight->study->instructions.items[index].instruction;
}

static inline const struct block *insight_block(const struct insight *insight, uint32_t index)
{
    return &insight->graph.blocks.items[insight->each[index].block];
}

void insight_close(struct insight *insight);
