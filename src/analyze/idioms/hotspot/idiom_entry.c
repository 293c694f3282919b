/* HotSpot: what each call of a compiled method costs, and the polls. */
#include "analyze/idioms/common/idiom_parts.h"
#include "analyze/idioms/hotspot/hotspot_idioms.h"
#include "base/text.h"

enum { SMALLEST_BANG = 4096, CHECK_REACH = 12 };

static void find_receiver_check(struct code_analysis *analysis)
{
    uint32_t entry =
                 (uint32_t)disassembly_find(&analysis->decoded->instructions, analysis->decoded->code->entry_offset),
             last = 0;
    for (uint32_t i = 0; i < MIN(entry ? entry : CHECK_REACH, analysis->count); i++)
        last = GOES_TO(analysis, i, "ic_miss") || (entry && analysis_instruction(analysis, i)->has_target) ? i : last;
    for (uint32_t i = 0; last && i <= last; i++)
        mark_plainly(analysis, i, (struct mark){.kind = NOTE_INLINE_CACHE, .text = "inline cache check"});
}

/* A call that goes through the cache has what it expects put in a register right before it. */
static void find_cached_call(struct code_analysis *analysis, uint32_t call)
{
    const struct line_frame *frame = analysis_frame(analysis, call);
    bool is_virtual =
        frame && (text_equal(frame->bytecode, "invokevirtual") || text_equal(frame->bytecode, "invokeinterface"));
    if (is_virtual && call && analysis_instruction(analysis, call)->has_target &&
        analysis_instruction(analysis, call - 1)->length == 10 &&
        analysis->operations[call - 1].result == analysis->semantics->call_result &&
        analysis->operations[call - 1].has_constant) {
        const char *text = frame->detail ? arena_format(&analysis->arena, "inline cache for %s", frame->detail) : NULL;
        mark_plainly(analysis, call - 1, (struct mark){.kind = NOTE_INLINE_CACHE, .text = text});
    }
}

static void find_entry_barrier(struct code_analysis *analysis, uint32_t branch)
{
    struct mark mark = {.kind = NOTE_ENTRY_BARRIER};
    for (enum side side = FALLS_THROUGH; side <= TAKEN; side++) {
        uint32_t start = side_start(analysis, branch, side), comparison = comparison_of(analysis, branch);
        if (comparison == NO_INDEX || !GOES_TO(analysis, path_end(analysis, start), "entry_barrier"))
            continue;
        mark_decision(analysis, branch, mark);
        mark_plainly(analysis, reader_for(analysis, comparison, 0), mark);
        mark_plainly(analysis, reader_for(analysis, comparison, 1), mark);
        mark_slow_path(analysis, start, side == TAKEN, mark);
    }
}

void find_method_entry(struct code_analysis *analysis)
{
    find_receiver_check(analysis);
    struct value stack = value_on_entry(analysis->semantics->stack_pointer);
    for (uint32_t i = 0; i < analysis->count; i++) {
        const struct operation *operation = &analysis->operations[i];
        const struct operands *operands = operands_of(analysis, i);
        bool is_first_in_frame = operation->verb == VERB_STORE && operands->base.id == stack.id;
        if (is_first_in_frame &&
            (operation->memory.base == analysis->semantics->stack_pointer ? operation->memory.displacement
                                                                          : operands->base.offset) <= -SMALLEST_BANG) {
            mark_plainly(analysis, i, (struct mark){.kind = NOTE_STACK_BANG});
            if (i && analysis->operations[i - 1].result == operation->memory.base)
                mark_plainly(analysis, i - 1, (struct mark){.kind = NOTE_STACK_BANG});
        }
        if (analysis_instruction(analysis, i)->flow == FLOW_CALL)
            find_cached_call(analysis, i);
        if (is_branch(analysis, i))
            find_entry_barrier(analysis, i);
    }
}

/* From JDK 16, a return compares the stack pointer with a word in the thread. */
static void find_return_poll(struct code_analysis *analysis, uint32_t branch)
{
    struct mark mark = {.kind = NOTE_SAFEPOINT_POLL};
    uint32_t comparison = comparison_of(analysis, branch);
    if (comparison == NO_INDEX || analysis->operations[comparison].verb != VERB_COMPARE ||
        analysis->operations[comparison].inputs[0] != analysis->semantics->stack_pointer ||
        !accesses_thread(analysis, reader_for(analysis, comparison, 1)))
        return;
    mark_decision(analysis, branch, mark);
    mark_plainly(analysis, reader_for(analysis, comparison, 1), mark);
    mark_slow_path(analysis, side_start(analysis, branch, TAKEN), false, mark);
}

/* Any other poll reads from a page, which the JVM can make unreadable, and does nothing with what it read. */
static void find_page_poll(struct code_analysis *analysis, uint32_t index)
{
    const struct operation *operation = &analysis->operations[index];
    const struct operands *operands = operands_of(analysis, index);
    bool is_discarded = operation->verb == VERB_TEST ? operation->inputs[0] == analysis->semantics->call_result
                                                     : operation->verb == VERB_COPY && operation->result == NO_REGISTER;
    if (!is_discarded || !operation->memory.reads || operation->memory.size != 4 ||
        operation->memory.index != NO_REGISTER)
        return;
    uint32_t load = made_by(analysis, operands->base, VERB_COPY);
    bool is_from_thread = accesses_thread(analysis, load) && !operation->memory.displacement;
    bool is_fixed =
        operation->memory.is_pc_relative || (operands->base.id == VALUE_CONSTANT && !operation->memory.displacement);
    if (is_fixed && !(index + 1 < analysis->count && analysis->operations[index + 1].reads_flags))
        mark_instruction(analysis, index, (struct mark){.kind = NOTE_SAFEPOINT_POLL});
    if (is_from_thread) {
        mark_plainly(analysis, index, (struct mark){.kind = NOTE_SAFEPOINT_POLL});
        mark_plainly(analysis, load, (struct mark){.kind = NOTE_SAFEPOINT_POLL});
    }
}

void find_polls(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        find_return_poll(analysis, i);
        find_page_poll(analysis, i);
    }
}
