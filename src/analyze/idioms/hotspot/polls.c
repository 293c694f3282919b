/* Finds HotSpot's safepoint polls. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/hotspot/finders.h"

/*
 * From JDK 16, a return compares the stack pointer with a word in the thread, and leaves if it is above that. The check
 * of a reserved stack looks the same, but branches if it is below.
 */
static void find_return_poll(struct code_analysis *analysis, uint32_t branch)
{
    struct idiom_note note = {.kind = NOTE_SAFEPOINT_POLL};
    uint32_t comparison = comparison_of(analysis, branch);
    if (comparison == NO_INDEX || analysis->operations[comparison].verb != VERB_COMPARE ||
        analysis->operations[branch].condition != IF_UNSIGNED_ABOVE ||
        analysis->operations[comparison].inputs[0] != analysis->semantics->stack_pointer ||
        !accesses_thread(analysis, load_of_input(analysis, comparison, 1)))
        return;
    note_decision(analysis, branch, note);
    note_instruction(analysis, load_of_input(analysis, comparison, 1), note);
    note_slow_path(analysis, side_start(analysis, branch, TAKEN), false, note);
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
        note_with_setup(analysis, index, (struct idiom_note){.kind = NOTE_SAFEPOINT_POLL});
    if (is_from_thread) {
        note_instruction(analysis, index, (struct idiom_note){.kind = NOTE_SAFEPOINT_POLL});
        note_instruction(analysis, load, (struct idiom_note){.kind = NOTE_SAFEPOINT_POLL});
    }
}

void find_polls(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        find_return_poll(analysis, i);
        find_page_poll(analysis, i);
    }
}
