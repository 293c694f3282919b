/* HotSpot allocates by moving the top of the thread's own buffer, and calls the runtime if that passes its end. */
#include "analyze/idioms/common/idiom_parts.h"
#include "analyze/idioms/hotspot/hotspot_idioms.h"
#include "base/text.h"

enum { FAST_PATH_LIMIT = 160 };

static bool calls_allocator(const struct code_analysis *analysis, uint32_t index)
{
    return GOES_TO(analysis, index, "new_instance", "new_array", "new_type_array", "new_object_array", "multianewarray",
                   "new_multi_array");
}

static struct mark mark_for(struct code_analysis *analysis, uint32_t call)
{
    const struct line_frame *frame = analysis_frame(analysis, call);
    if (!frame || !frame->detail || !(text_equal(frame->bytecode, "new") || text_equal(frame->bytecode, "anewarray")))
        return (struct mark){.kind = NOTE_ALLOCATION};
    const char *dot = strrchr(frame->detail, '.');
    return (struct mark){.kind = NOTE_ALLOCATION,
                         .text = arena_format(&analysis->arena, "allocation of %s%s", dot ? dot + 1 : frame->detail,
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

/* The comparison's first operand is the new top: the old one plus a size, which may be computed. Returns its load. */
static uint32_t mark_new_top(struct code_analysis *analysis, uint32_t comparison, struct mark mark)
{
    struct value top = operands_of(analysis, comparison)->inputs[0];
    uint32_t sum = made_by(analysis, (struct value){.id = top.id}, VERB_ADDRESS), load = load_of_top(analysis, top);
    if (load == NO_INDEX && sum != NO_INDEX) {
        load = load_of_top(analysis, operands_of(analysis, sum)->base);
        load = load != NO_INDEX ? load : load_of_top(analysis, operands_of(analysis, sum)->index);
    }
    if (load == NO_INDEX || !accesses_thread(analysis, reader_for(analysis, comparison, 1)))
        return NO_INDEX;
    mark_plainly(analysis, load, mark);
    mark_plainly(analysis, reader_for(analysis, comparison, 1), mark);
    for (uint32_t i = analysis_block(analysis, comparison)->first; i < comparison; i++)
        if (analysis->operations[i].verb == VERB_ADDRESS && operands_of(analysis, i)->result.id == top.id)
            mark_instruction(analysis, i, mark);
    return load;
}

static void find_allocation(struct code_analysis *analysis, uint32_t branch, enum side slow)
{
    uint32_t start = side_start(analysis, branch, slow), call = path_end(analysis, start),
             comparison = comparison_of(analysis, branch);
    if (!calls_allocator(analysis, call))
        return;
    struct mark mark = mark_for(analysis, call);
    const struct operation *compare = &analysis->operations[comparison];
    uint32_t old_top = mark_new_top(analysis, comparison, mark),
             rejoin = analysis_block(analysis, call)->successors[TAKEN];
    bool takes_memory = old_top != NO_INDEX;
    rejoin = rejoin != NO_INDEX ? rejoin : analysis_block(analysis, call)->successors[FALLS_THROUGH];
    if (takes_memory && rejoin != NO_INDEX)
        analysis->facts[call].object = values_merged(&analysis->values, rejoin, operands_of(analysis, old_top)->result,
                                                     operands_of(analysis, call)->result);
    /* The other way to the runtime is a length that is too great for the fast path. */
    if (!takes_memory && !(compare->has_constant && compare->constant >= 0x1000 && GOES_TO(analysis, call, "array")))
        return;
    mark_decision(analysis, branch, mark);
    mark_slow_path(analysis, start, true, mark);
    struct block_range fast =
        side_blocks(analysis, branch, slow == TAKEN ? FALLS_THROUGH : TAKEN, takes_memory ? FAST_PATH_LIMIT : 0);
    /* The slow path rejoins where the object is whole, so all before that is the fast path. */
    each_instruction_in (i, analysis, fast)
        if (analysis_instruction(analysis, i)->flow == FLOW_CALL ||
            analysis_instruction(analysis, i)->flow == FLOW_RETURN)
            return;
    each_instruction_in (i, analysis, fast)
        mark_plainly(analysis, i, mark);
}

void find_allocations(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        enum condition condition = analysis->operations[i].condition;
        if (comparison_of(analysis, i) != NO_INDEX && is_unsigned(analysis, i))
            find_allocation(analysis, i, condition == IF_UNSIGNED_ABOVE ? TAKEN : FALLS_THROUGH);
        if (calls_allocator(analysis, i))
            mark_plainly(analysis, i, mark_for(analysis, i));
    }
}
