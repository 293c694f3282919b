/* What any code may have: calls, symbols, costly instructions, frames. */
#include "analyze/code/call_targets.h"
#include "analyze/idioms/idiom_parts.h"
#include "recording/references.h"

void find_targets(struct insight *insight)
{
    for (uint32_t i = 0; i < insight->count; i++) {
        const char *name = call_target_name(insight->isa, insight->study, i);
        if (name)
            insight_note(insight, i, NOTE_CALL, name);
    }
}

void find_comments(struct insight *insight)
{
    const disassembly *instructions = &insight->study->instructions;
    vector_each (remark, &insight->study->remarks) {
        size_t after = disassembly_find(instructions, (uint64_t)remark->offset + 1);
        if (remark->kind == REMARK_COMMENT && after && *remark->text)
            insight_note(insight, (uint32_t)after - 1, NOTE_COMMENT, remark->text);
    }
}

void find_costly_instructions(struct insight *insight)
{
    for (uint32_t i = 0; i < insight->count; i++) {
        const struct operation *operation = &insight->operations[i];
        if (operation->is_atomic)
            insight_note(insight, i, NOTE_ATOMIC, NULL);
        if (operation->verb == VERB_FENCE || operation->verb == VERB_DIVIDE)
            insight_note(insight, i, operation->verb == VERB_FENCE ? NOTE_FENCE : NOTE_DIVISION, NULL);
    }
}

void find_symbols(struct insight *insight)
{
    for (uint32_t i = 0; i < insight->count; i++) {
        const struct memory_operand *memory = &insight->operations[i].memory;
        const char *name = memory->is_pc_relative && !insight_target(insight, i)
                               ? references_find(insight->study->code->references, (uint64_t)memory->displacement)
                               : NULL;
        if (name)
            insight_note(insight, i, NOTE_SYMBOL, name + (*name == VARIABLE_MARK));
    }
}

static bool is_callers(const struct insight *insight, struct value value)
{
    uint8_t reg = value_entry_register(value);
    return reg < REGISTER_FLAGS && insight->semantics->callee_saved >> reg & 1;
}

void find_frames(struct insight *insight)
{
    uint8_t stack_pointer = insight->semantics->stack_pointer;
    for (uint32_t i = 0; i < insight->count; i++) {
        const struct operation *operation = &insight->operations[i];
        const struct operands *operands = operands_of(insight, i);
        enum flow flow = insight_instruction(insight, i)->flow;
        bool saves_or_restores = operands->is_on_stack && is_callers(insight, operands->result);
        bool moves_stack =
            operation->result == stack_pointer || (operation->memory.step && operation->memory.base == stack_pointer);
        insight->each[i].is_frame = flow == FLOW_CALL || flow == FLOW_RETURN || saves_or_restores || moves_stack ||
                                    (flow == FLOW_JUMP && insight_target(insight, i));
    }
}
