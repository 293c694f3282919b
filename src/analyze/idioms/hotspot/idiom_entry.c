/* HotSpot: what each call of a compiled method costs, and the polls. */
#include "analyze/idioms/idiom_parts.h"
#include "base/text.h"

enum { SMALLEST_BANG = 4096, CHECK_REACH = 12 };

static void find_receiver_check(struct insight *insight)
{
    uint32_t entry = (uint32_t)disassembly_find(&insight->study->instructions, insight->study->code->entry_offset),
             last = 0;
    for (uint32_t i = 0; i < MIN(entry ? entry : CHECK_REACH, insight->count); i++)
        last = GOES_TO(insight, i, "ic_miss") || (entry && insight_instruction(insight, i)->has_target) ? i : last;
    for (uint32_t i = 0; last && i <= last; i++)
        mark_plainly(insight, i, (struct mark){NOTE_INLINE_CACHE, "inline cache check"});
}

/* A call that goes through the cache has what it expects put in a register right before it. */
static void find_cached_call(struct insight *insight, uint32_t call)
{
    const struct line_frame *frame = insight_frame(insight, call);
    bool is_virtual =
        frame && (text_equal(frame->bytecode, "invokevirtual") || text_equal(frame->bytecode, "invokeinterface"));
    if (is_virtual && call && insight_instruction(insight, call)->has_target &&
        insight_instruction(insight, call - 1)->length == 10 &&
        insight->operations[call - 1].result == insight->semantics->call_result &&
        insight->operations[call - 1].has_constant) {
        const char *text = frame->detail ? arena_format(&insight->arena, "inline cache for %s", frame->detail) : NULL;
        mark_plainly(insight, call - 1, (struct mark){NOTE_INLINE_CACHE, text});
    }
}

static void find_entry_barrier(struct insight *insight, uint32_t branch)
{
    struct mark mark = {NOTE_ENTRY_BARRIER};
    for (enum side side = FALLS_THROUGH; side <= TAKEN; side++) {
        uint32_t start = side_start(insight, branch, side), comparison = comparison_of(insight, branch);
        if (comparison == NO_INDEX || !GOES_TO(insight, path_end(insight, start), "entry_barrier"))
            continue;
        mark_decision(insight, branch, mark);
        mark_plainly(insight, reader_for(insight, comparison, 0), mark);
        mark_plainly(insight, reader_for(insight, comparison, 1), mark);
        mark_slow_path(insight, start, side == TAKEN, mark);
    }
}

void find_method_entry(struct insight *insight)
{
    find_receiver_check(insight);
    struct value stack = value_on_entry(insight->semantics->stack_pointer);
    for (uint32_t i = 0; i < insight->count; i++) {
        const struct operation *operation = &insight->operations[i];
        const struct operands *operands = operands_of(insight, i);
        bool is_first_in_frame = operation->verb == VERB_STORE && operands->base.id == stack.id;
        if (is_first_in_frame &&
            (operation->memory.base == insight->semantics->stack_pointer ? operation->memory.displacement
                                                                         : operands->base.offset) <= -SMALLEST_BANG) {
            mark_plainly(insight, i, (struct mark){NOTE_STACK_BANG});
            if (i && insight->operations[i - 1].result == operation->memory.base)
                mark_plainly(insight, i - 1, (struct mark){NOTE_STACK_BANG});
        }
        if (insight_instruction(insight, i)->flow == FLOW_CALL)
            find_cached_call(insight, i);
        if (is_branch(insight, i))
            find_entry_barrier(insight, i);
    }
}

/* From JDK 16, a return compares the stack pointer with a word in the thread. */
static void find_return_poll(struct insight *insight, uint32_t branch)
{
    struct mark mark = {NOTE_SAFEPOINT_POLL};
    uint32_t comparison = comparison_of(insight, branch);
    if (comparison == NO_INDEX || insight->operations[comparison].verb != VERB_COMPARE ||
        insight->operations[comparison].inputs[0] != insight->semantics->stack_pointer ||
        !accesses_thread(insight, reader_for(insight, comparison, 1)))
        return;
    mark_decision(insight, branch, mark);
    mark_plainly(insight, reader_for(insight, comparison, 1), mark);
    mark_slow_path(insight, side_start(insight, branch, TAKEN), false, mark);
}

/* Any other poll reads from a page, which the JVM can make unreadable, and does nothing with what it read. */
static void find_page_poll(struct insight *insight, uint32_t index)
{
    const struct operation *operation = &insight->operations[index];
    const struct operands *operands = operands_of(insight, index);
    bool is_discarded = operation->verb == VERB_TEST ? operation->inputs[0] == insight->semantics->call_result
                                                     : operation->verb == VERB_COPY && operation->result == NO_REGISTER;
    if (!is_discarded || !operation->memory.reads || operation->memory.size != 4 ||
        operation->memory.index != NO_REGISTER)
        return;
    uint32_t load = made_by(insight, operands->base, VERB_COPY);
    bool is_from_thread = accesses_thread(insight, load) && !operation->memory.displacement;
    bool is_fixed =
        operation->memory.is_pc_relative || (operands->base.id == VALUE_CONSTANT && !operation->memory.displacement);
    if (is_fixed && !(index + 1 < insight->count && insight->operations[index + 1].reads_flags))
        mark_instruction(insight, index, (struct mark){NOTE_SAFEPOINT_POLL});
    if (is_from_thread) {
        mark_plainly(insight, index, (struct mark){NOTE_SAFEPOINT_POLL});
        mark_plainly(insight, load, (struct mark){NOTE_SAFEPOINT_POLL});
    }
}

void find_polls(struct insight *insight)
{
    for (uint32_t i = 0; i < insight->count; i++) {
        find_return_poll(insight, i);
        find_page_poll(insight, i);
    }
}
