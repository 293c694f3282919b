/* HotSpot allocates by moving the top of the thread's own buffer, and calls the runtime if that passes its end. */
#include "analyze/idioms/idiom_parts.h"
#include "base/text.h"

enum { FAST_PATH_LIMIT = 160 };

static bool calls_allocator(const struct insight *insight, uint32_t index)
{
    return GOES_TO(insight, index, "new_instance", "new_array", "new_type_array", "new_object_array", "multianewarray",
                   "new_multi_array");
}

static struct mark mark_for(struct insight *insight, uint32_t call)
{
    const struct line_frame *frame = insight_frame(insight, call);
    if (!frame || !frame->detail || !(text_equal(frame->bytecode, "new") || text_equal(frame->bytecode, "anewarray")))
        return (struct mark){NOTE_ALLOCATION};
    const char *dot = strrchr(frame->detail, '.');
    return (struct mark){NOTE_ALLOCATION,
                         arena_format(&insight->arena, "allocation of %s%s", dot ? dot + 1 : frame->detail,
                                      text_equal(frame->bytecode, "new") ? "" : "[]")};
}

static uint32_t load_of_top(const struct insight *insight, struct value value)
{
    const struct runtime_fact_record *top = runtime_fact(insight->study->code->runtime, "Thread::_tlab._top");
    uint32_t load = made_by(insight, (struct value){value.id}, VERB_COPY);
    bool is_top = accesses_thread(insight, load) &&
                  (!top || insight->operations[load].memory.displacement == (int64_t)top->value);
    return is_top ? load : NO_INDEX;
}

/* The comparison's first operand is the new top: the old one plus a size, which may be computed. Returns its load. */
static uint32_t mark_new_top(struct insight *insight, uint32_t comparison, struct mark mark)
{
    struct value top = operands_of(insight, comparison)->inputs[0];
    uint32_t sum = made_by(insight, (struct value){top.id}, VERB_ADDRESS), load = load_of_top(insight, top);
    if (load == NO_INDEX && sum != NO_INDEX) {
        load = load_of_top(insight, operands_of(insight, sum)->base);
        load = load != NO_INDEX ? load : load_of_top(insight, operands_of(insight, sum)->index);
    }
    if (load == NO_INDEX || !accesses_thread(insight, reader_for(insight, comparison, 1)))
        return NO_INDEX;
    mark_plainly(insight, load, mark);
    mark_plainly(insight, reader_for(insight, comparison, 1), mark);
    for (uint32_t i = insight_block(insight, comparison)->first; i < comparison; i++)
        if (insight->operations[i].verb == VERB_ADDRESS && operands_of(insight, i)->result.id == top.id)
            mark_instruction(insight, i, mark);
    return load;
}

static void find_allocation(struct insight *insight, uint32_t branch, enum side slow)
{
    uint32_t start = side_start(insight, branch, slow), call = path_end(insight, start),
             comparison = comparison_of(insight, branch);
    if (!calls_allocator(insight, call))
        return;
    struct mark mark = mark_for(insight, call);
    const struct operation *compare = &insight->operations[comparison];
    uint32_t old_top = mark_new_top(insight, comparison, mark),
             rejoin = insight_block(insight, call)->successors[TAKEN];
    bool takes_memory = old_top != NO_INDEX;
    rejoin = rejoin != NO_INDEX ? rejoin : insight_block(insight, call)->successors[FALLS_THROUGH];
    if (takes_memory && rejoin != NO_INDEX)
        insight->each[call].object = values_merged(&insight->values, rejoin, operands_of(insight, old_top)->result,
                                                   operands_of(insight, call)->result);
    /* The other way to the runtime is a length that is too great for the fast path. */
    if (!takes_memory && !(compare->has_constant && compare->constant >= 0x1000 && GOES_TO(insight, call, "array")))
        return;
    mark_decision(insight, branch, mark);
    mark_slow_path(insight, start, true, mark);
    struct block_range fast =
        side_blocks(insight, branch, slow == TAKEN ? FALLS_THROUGH : TAKEN, takes_memory ? FAST_PATH_LIMIT : 0);
    /* The slow path rejoins where the object is whole, so all before that is the fast path. */
    each_instruction_in (i, insight, fast)
        if (insight_instruction(insight, i)->flow == FLOW_CALL || insight_instruction(insight, i)->flow == FLOW_RETURN)
            return;
    each_instruction_in (i, insight, fast)
        mark_plainly(insight, i, mark);
}

void find_allocations(struct insight *insight)
{
    for (uint32_t i = 0; i < insight->count; i++) {
        enum condition condition = insight->operations[i].condition;
        if (comparison_of(insight, i) != NO_INDEX && is_unsigned(insight, i))
            find_allocation(insight, i, condition == IF_UNSIGNED_ABOVE ? TAKEN : FALLS_THROUGH);
        if (calls_allocator(insight, i))
            mark_plainly(insight, i, mark_for(insight, i));
    }
}
