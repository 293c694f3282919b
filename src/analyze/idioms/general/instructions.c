/* Finds what a single instruction shows in any code: calls, symbols, costly operations, and the upkeep of the frame. */
#include "analyze/code/call_targets.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/general/finders.h"
#include "recording/references.h"

void find_targets(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        const char *name = call_target_name(analysis->isa, analysis->decoded, i);
        if (name)
            analysis_add_note(analysis, i, NOTE_CALL, name);
    }
}

void find_comments(struct code_analysis *analysis)
{
    const disassembly *instructions = &analysis->decoded->instructions;
    vector_each (remark, &analysis->decoded->remarks) {
        size_t after = disassembly_find(instructions, (uint64_t)remark->offset + 1);
        if (remark->kind == REMARK_COMMENT && after && *remark->text)
            analysis_add_note(analysis, (uint32_t)after - 1, NOTE_COMMENT, remark->text);
    }
}

void find_costly_instructions(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        const struct operation *operation = &analysis->operations[i];
        if (operation->is_atomic)
            analysis_add_note(analysis, i, NOTE_ATOMIC, NULL);
        if (operation->is_release)
            analysis_add_note(analysis, i, NOTE_FENCE, "release store");
        if (operation->verb == VERB_FENCE || operation->verb == VERB_DIVIDE)
            analysis_add_note(analysis, i, operation->verb == VERB_FENCE ? NOTE_FENCE : NOTE_DIVISION, NULL);
    }
}

void find_symbols(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        const struct memory_operand *memory = &analysis->operations[i].memory;
        const char *name = memory->is_pc_relative && !analysis_target(analysis, i)
                               ? references_find(analysis->decoded->code->references, (uint64_t)memory->displacement)
                               : NULL;
        if (name)
            analysis_add_note(analysis, i, NOTE_SYMBOL, name + (*name == VARIABLE_MARK));
    }
}

static bool is_callee_saved(const struct code_analysis *analysis, struct value value)
{
    uint8_t reg = value_entry_register(value);
    return reg < REGISTER_FLAGS && analysis->semantics->callee_saved >> reg & 1;
}

void find_frames(struct code_analysis *analysis)
{
    uint8_t stack_pointer = analysis->semantics->stack_pointer;
    for (uint32_t i = 0; i < analysis->count; i++) {
        const struct operation *operation = &analysis->operations[i];
        const struct operands *operands = operands_of(analysis, i);
        enum flow flow = analysis_instruction(analysis, i)->flow;
        bool saves_or_restores = operands->is_on_stack && is_callee_saved(analysis, operands->result);
        bool moves_stack =
            operation->result == stack_pointer || (operation->memory.step && operation->memory.base == stack_pointer);
        analysis->facts[i].is_frame = flow == FLOW_CALL || flow == FLOW_RETURN || saves_or_restores || moves_stack ||
                                      (flow == FLOW_JUMP && analysis_target(analysis, i));
    }
}
