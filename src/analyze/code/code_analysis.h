/*
 * Holds all that can be told about one piece of code from its bytes: its flow, its values, and a note on each idiom.
 * analyze/cache/analysis_cache.h runs the steps that fill it in.
 */
#pragma once

#include "analyze/code/decoded_code.h"
#include "analyze/code/values.h"
#include "analyze/model/loop.h"
#include "analyze/model/notes.h"

struct instruction_facts {
    struct note *notes;
    const struct observed *observed; /* It outlives the analysis, and is NULL if no walk came here. */
    const char *subject; /* This is the full name of the field or the class that a note is about, or NULL. */
    note_set kinds;      /* These are the kinds of its notes. */
    uint32_t block;
    uint32_t exact_line;    /* An idiom has the index plus 1 of its slow call here, since that one's line is exact. */
    uint32_t fault_handler; /* If it faults on null, the code goes on at this instruction. Else it is NO_INDEX. */
    struct value object;    /* This is what a type check's branch tests, or what an allocator's call stands in for. */
    bool is_slow_path;
    bool is_in_chain;    /* It is in the chain that its loop carries. */
    bool accesses_class; /* Its memory operand is HotSpot's own record of a class. */
    bool is_first_touch; /* It is a check, or a lock, that reads its object before anything else in this code does. */
    bool is_frame;       /* It builds or leaves the frame, calls or returns. */
    uint8_t time_kind;   /* Its samples count as this enum time_kind. */
};

/* A zeroed struct is empty. */
struct code_analysis {
    const struct decoded_code *decoded;
    const struct isa *isa;
    uint32_t count; /* This is the number of instructions. */
    struct flow_graph graph;
    struct instruction_facts *facts;
    struct hot_loop *loops; /* This has an entry for each loop of the graph. They outlive the analysis. */
    struct arena arena;

    /* The rest serves the steps that fill in the above. It is large, so code_analysis_finish frees it. */
    const struct semantics *semantics; /* Without bytes to go by this is NULL, and there are no operations or values. */
    struct operation *operations;
    struct values values;
    bool has_values;
    uint8_t heap_base; /* HotSpot keeps the heap's base in this register, unless it is NO_REGISTER. */
};

/*
 * Finds the flow, the operations and the values. `decoded` must outlive the analysis, and learns which calls never
 * return.
 */
void code_analysis_open(struct code_analysis *analysis, struct decoded_code *decoded, struct decoder *decoder);

/*
 * Adds a note. An instruction keeps only its first note of each kind, but every comment. `text` must outlive the
 * analysis, and NULL stands for the kind's title.
 */
void analysis_add_note(struct code_analysis *analysis, uint32_t index, enum note_kind kind, const char *text);

/* Returns the name of what a call or a jump out of the code goes to, or NULL. */
const char *analysis_target(const struct code_analysis *analysis, uint32_t index);

/* Returns the instruction's innermost frame, or NULL. */
const struct line_frame *analysis_frame(const struct code_analysis *analysis, uint32_t index);

static inline const struct instruction *analysis_instruction(const struct code_analysis *analysis, uint32_t index)
{
    return &analysis->decoded->instructions.items[index].instruction;
}

static inline uint32_t analysis_offset(const struct code_analysis *analysis, uint32_t index)
{
    return analysis->decoded->instructions.items[index].offset;
}

static inline const struct block *analysis_block(const struct code_analysis *analysis, uint32_t index)
{
    return &analysis->graph.blocks.items[analysis->facts[index].block];
}

/* Returns the innermost loop around the instruction, or NULL. */
static inline const struct hot_loop *analysis_loop(const struct code_analysis *analysis, uint32_t index)
{
    uint32_t loop = analysis_block(analysis, index)->loop;
    return loop == NO_INDEX ? NULL : &analysis->loops[loop];
}

/* Frees the operations and the values. The graph, the facts and the loops stay. */
void code_analysis_finish(struct code_analysis *analysis);

void code_analysis_free(struct code_analysis *analysis);
