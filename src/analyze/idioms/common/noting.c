#include "analyze/idioms/common/noting.h"

#include "analyze/idioms/common/patterns.h"

enum { SETUP_REACH = 6 };

void note_instruction(struct code_analysis *analysis, uint32_t index, struct idiom_note note)
{
    if (index == NO_INDEX || analysis_instruction(analysis, index)->is_padding)
        return;
    analysis_add_note(analysis, index, note.kind, note.text);
    if (!analysis->facts[index].exact_line)
        analysis->facts[index].exact_line = note.exact_line;
    if (!analysis->facts[index].subject)
        analysis->facts[index].subject = note.subject;
}

static bool uses(const struct operation *operation, uint8_t reg)
{
    return operation->inputs[0] == reg || operation->inputs[1] == reg || operation->memory.base == reg ||
           operation->memory.index == reg;
}

/*
 * Notes the instructions just before `user` that only prepare `reg` for it. A copy counts if `user` then overwrites
 * that register, and a constant counts if nothing in between uses it.
 */
static void note_setup(struct code_analysis *analysis, uint32_t user, uint8_t reg, struct idiom_note note)
{
    uint32_t first = MAX(analysis_block(analysis, user)->first, user - MIN(user, SETUP_REACH));
    for (uint32_t at = user; reg != NO_REGISTER && at-- > first;) {
        const struct operation *operation = &analysis->operations[at];
        bool is_constant = operands_of(analysis, at)->result.id == VALUE_CONSTANT && !operation->memory.reads;
        bool is_copy = operation->verb == VERB_COPY && operation->inputs[0] != NO_REGISTER;
        if (operation->result == reg && (is_constant || (is_copy && analysis->operations[user].result == reg))) {
            note_instruction(analysis, at, note);
            if (operation->verb != VERB_ADDRESS)
                return;
        } else if (operation->result == reg || uses(operation, reg)) {
            return;
        }
    }
}

void note_with_setup(struct code_analysis *analysis, uint32_t index, struct idiom_note note)
{
    if (index == NO_INDEX)
        return;
    const struct operation *operation = &analysis->operations[index];
    const uint8_t used[] = {operation->inputs[0], operation->inputs[1], operation->memory.base,
                            operation->memory.index};
    note_instruction(analysis, index, note);
    for (size_t i = 0; i < COUNT_OF(used); i++)
        note_setup(analysis, index, used[i], note);
}

void note_decision(struct code_analysis *analysis, uint32_t branch, struct idiom_note note)
{
    uint32_t comparison = comparison_of(analysis, branch);
    enum verb verb = comparison == NO_INDEX ? VERB_OTHER : analysis->operations[comparison].verb;
    note_instruction(analysis, branch, note);
    if (verb == VERB_COMPARE || verb == VERB_TEST)
        note_instruction(analysis, comparison, note);
}

void note_slow_path(struct code_analysis *analysis, uint32_t start, bool rejoins, struct idiom_note note)
{
    uint32_t end = path_end(analysis, start), last_block = end == NO_INDEX ? NO_INDEX : analysis->facts[end].block;
    for (uint32_t at = start; end != NO_INDEX; at = next_on_path(analysis, at)) {
        analysis->facts[at].is_slow_path = true;
        note_instruction(analysis, at, note);
        if (at == end)
            break;
    }
    for (uint32_t at = end + 1;
         rejoins && end != NO_INDEX && at < analysis->count && analysis->facts[at].block == last_block; at++) {
        /* A slow path ends by jumping back. Code that falls through after the call is the method's own. */
        if (analysis_instruction(analysis, analysis_block(analysis, end)->end - 1)->flow != FLOW_JUMP)
            break;
        analysis->facts[at].is_slow_path = true;
        note_instruction(analysis, at, note);
    }
}
