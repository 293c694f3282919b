/* HotSpot allocates by moving the top of the thread's own buffer, and calls the runtime if that passes its end. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/hotspot/finders.h"
#include "base/text.h"

enum { FAST_PATH_LIMIT = 160 };

static bool calls_allocator(const struct code_analysis *analysis, uint32_t index)
{
    return GOES_TO(analysis, index, "new_instance", "new_array", "new_type_array", "new_object_array", "multianewarray",
                   "new_multi_array");
}

static struct idiom_note allocation_note(struct code_analysis *analysis, uint32_t call)
{
    const struct line_frame *frame = analysis_frame(analysis, call);
    if (!frame || !frame->detail || !(text_equal(frame->bytecode, "new") || text_equal(frame->bytecode, "anewarray")))
        return (struct idiom_note){.kind = NOTE_ALLOCATION};
    const char *dot = strrchr(frame->detail, '.');
    return (struct idiom_note){.kind = NOTE_ALLOCATION,
                               .text =
                                   arena_format(&analysis->arena, "allocation of %s%s", dot ? dot + 1 : frame->detail,
                                                text_equal(frame->bytecode, "new") ? "" : "[]")};
}

static uint32_t load_of_top(const struct code_analysis *analysis, struct value value)
{
    const struct runtime_fact_record *top = runtime_fact(analysis->decoded->code->runtime, "Thread::_tlab._top");
    uint32_t load = made_by(analysis, (struct value){.id = value.id}, VERB_COPY);
    bool is_top = accesses_thread(analysis, load) &&
                  (!top || analysis->operations[load].memory.displacement == (int64_t)top->value);
    return is_top ? load : NO_INDEX;
}

/*
 * Notes how the buffer's new top is computed. It is the comparison's first operand: the old top plus a size, which may
 * itself be computed. Returns the load of the old top, or NO_INDEX if the comparison is of something else.
 */
static uint32_t note_new_top(struct code_analysis *analysis, uint32_t comparison, struct idiom_note note)
{
    struct value top = operands_of(analysis, comparison)->inputs[0];
    uint32_t sum = made_by(analysis, (struct value){.id = top.id}, VERB_ADDRESS), load = load_of_top(analysis, top);
    if (load == NO_INDEX && sum != NO_INDEX) {
        load = load_of_top(analysis, operands_of(analysis, sum)->base);
        load = load != NO_INDEX ? load : load_of_top(analysis, operands_of(analysis, sum)->index);
    }
    if (load == NO_INDEX || !accesses_thread(analysis, load_of_input(analysis, comparison, 1)))
        return NO_INDEX;
    note_instruction(analysis, load, note);
    note_instruction(analysis, load_of_input(analysis, comparison, 1), note);
    for (uint32_t i = analysis_block(analysis, comparison)->first; i < comparison; i++)
        if (analysis->operations[i].verb == VERB_ADDRESS && operands_of(analysis, i)->result.id == top.id)
            note_with_setup(analysis, i, note);
    return load;
}

static void find_allocation(struct code_analysis *analysis, uint32_t branch, enum side slow)
{
    uint32_t start = side_start(analysis, branch, slow), call = path_end(analysis, start),
             comparison = comparison_of(analysis, branch);
    if (!calls_allocator(analysis, call))
        return;
    struct idiom_note note = allocation_note(analysis, call);
    const struct operation *compare = &analysis->operations[comparison];
    uint32_t old_top = note_new_top(analysis, comparison, note),
             rejoin = analysis_block(analysis, call)->successors[TAKEN];
    bool moves_top = old_top != NO_INDEX;
    rejoin = rejoin != NO_INDEX ? rejoin : analysis_block(analysis, call)->successors[FALLS_THROUGH];
    if (moves_top && rejoin != NO_INDEX)
        analysis->facts[call].object = values_merged(&analysis->values, rejoin, operands_of(analysis, old_top)->result,
                                                     operands_of(analysis, call)->result);
    /* The only other branch to the allocator is for an array that is too long for the fast path. */
    if (!moves_top && !(compare->has_constant && compare->constant >= 0x1000 && GOES_TO(analysis, call, "array")))
        return;
    note_decision(analysis, branch, note);
    note_slow_path(analysis, start, true, note);
    struct block_range fast =
        side_blocks(analysis, branch, slow == TAKEN ? FALLS_THROUGH : TAKEN, moves_top ? FAST_PATH_LIMIT : 0);
    /* The slow path rejoins where the object is complete, so everything before that is the fast path. */
    each_instruction_in (i, analysis, fast)
        if (analysis_instruction(analysis, i)->flow == FLOW_CALL ||
            analysis_instruction(analysis, i)->flow == FLOW_RETURN)
            return;
    each_instruction_in (i, analysis, fast)
        note_instruction(analysis, i, note);
}

void find_allocations(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        enum condition condition = analysis->operations[i].condition;
        if (comparison_of(analysis, i) != NO_INDEX && is_unsigned(analysis, i))
            find_allocation(analysis, i, condition == IF_UNSIGNED_ABOVE ? TAKEN : FALLS_THROUGH);
        if (calls_allocator(analysis, i))
            note_instruction(analysis, i, allocation_note(analysis, i));
    }
}
