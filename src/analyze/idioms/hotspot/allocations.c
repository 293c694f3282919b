/* HotSpot allocates by moving the top of the thread's own buffer, and calls the runtime if that passes its end. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/hotspot/constant_table.h"
#include "analyze/idioms/hotspot/finders.h"
#include "base/text.h"

enum { FAST_PATH_LIMIT = 160 };

static bool calls_allocator(const struct code_analysis *analysis, uint32_t index)
{
    return GOES_TO(analysis, index, "new_instance", "new_array", "new_type_array", "new_object_array", "multianewarray",
                   "new_multi_array");
}

static const char *class_by_bytecode(struct code_analysis *analysis, uint32_t call)
{
    const struct line_frame *frame = analysis_frame(analysis, call);
    const char *name = frame ? frame->detail : NULL;
    if (name && text_equal(frame->bytecode, "new"))
        return GOES_TO(analysis, call, "array") ? NULL : name;
    bool is_array = name && (text_equal(frame->bytecode, "anewarray") || text_equal(frame->bytecode, "newarray"));
    return is_array && *name != '[' ? arena_format(&analysis->arena, "%s[]", name) : NULL;
}

/* C2 passes the class as the first argument. C1 has its own register for that, which it sets just before the call. */
static const char *class_by_constant(const struct code_analysis *analysis, uint32_t call)
{
    if (analysis->decoded->code->producer == PRODUCER_C2)
        return class_of_constant(analysis, operands_of(analysis, call)->argument);
    return call > analysis_block(analysis, call)->first ? class_in_operands(analysis, call - 1) : NULL;
}

/* The copy of an array or an object has a class that only the original knows, so its note names the method instead. */
static struct idiom_note allocation_note(struct code_analysis *analysis, uint32_t call)
{
    const struct line_frame *frame = analysis_frame(analysis, call);
    const char *name = class_by_constant(analysis, call);
    name = name ? name : class_by_bytecode(analysis, call);
    struct idiom_note note = {.kind = NOTE_ALLOCATION, .subject = name, .exact_line = call + 1};
    if (name)
        note.text = arena_format(&analysis->arena, "allocation of %s", text_skip_package(name, SIZE_MAX));
    else if (frame && frame->detail && text_starts_with(frame->bytecode ? frame->bytecode : "", "invoke"))
        note.text = arena_format(&analysis->arena, "allocation for %s", text_skip_package(frame->detail, SIZE_MAX));
    return note;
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
    uint32_t old_top = note_new_top(analysis, comparison, note);
    bool moves_top = old_top != NO_INDEX;
    if (moves_top && analysis->facts[old_top].block == analysis->facts[comparison].block)
        analysis->facts[call].object = operands_of(analysis, old_top)->result;
    /* The only other branch to the allocator is for an array that is too long for the fast path. */
    if (!moves_top && !(compare->has_constant && compare->constant >= 0x1000 && GOES_TO(analysis, call, "array")))
        return;
    note_decision(analysis, branch, note);
    note_slow_path(analysis, start, true, note);
    struct block_range fast =
        side_blocks(analysis, branch, slow == TAKEN ? FALLS_THROUGH : TAKEN, moves_top ? FAST_PATH_LIMIT : 0);
    /*
     * The slow path rejoins where the object is complete, so everything before that is the fast path. Its only call is
     * of AArch64's stub that clears a large object.
     */
    each_instruction_in (i, analysis, fast)
        if ((analysis_instruction(analysis, i)->flow == FLOW_CALL && !GOES_TO(analysis, i, "zero_blocks")) ||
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
