/*
 * A spill is a register's value that goes to a stack slot, or to a vector register, and comes back. A slot whose
 * address may have been taken is part of an object, and one that is never read is an argument.
 */
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/general/finders.h"

enum slot_use { IS_STORED = 1, IS_READ = 2 };

static bool may_be_spill(const struct code_analysis *analysis, uint32_t index)
{
    const struct instruction_facts *own = &analysis->facts[index];
    const struct decoded_code *decoded = analysis->decoded;
    bool is_stub =
        decoded->code->stub_offset && decoded->instructions.items[index].offset >= decoded->code->stub_offset;
    return !is_stub && !own->is_frame && !own->is_slow_path && !(own->kinds & JVM_MACHINERY);
}

/* HotSpot's frames have one size, so a slot has the same displacement in a handler, which no flow leads to. */
static int64_t slot_of(const struct code_analysis *analysis, uint32_t index)
{
    const struct memory_operand *memory = &analysis->operations[index].memory;
    if (code_is_from_c1_or_c2(analysis->decoded->code) && memory->base == analysis->semantics->stack_pointer)
        return memory->displacement;
    return operands_of(analysis, index)->base.offset + analysis->operations[index].memory.displacement;
}

/*
 * Returns the lowest stack offset whose address the code takes. Whatever lies above it may be part of the same object.
 * HotSpot keeps no objects on the stack.
 */
static int64_t lowest_address_taken(const struct code_analysis *analysis)
{
    const struct code *code = analysis->decoded->code;
    int64_t lowest = INT64_MAX;
    uint32_t stack = value_on_entry(analysis->semantics->stack_pointer).id;
    for (uint32_t i = 0; !code_is_hotspots(code) && i < analysis->count; i++) {
        const struct operation *operation = &analysis->operations[i];
        const struct operands *operands = operands_of(analysis, i);
        if (operands->is_on_stack && operation->memory.index != NO_REGISTER)
            lowest = MIN(lowest, slot_of(analysis, i));
        /* On x86, the frame pointer is set before the frame is made, so it points above the frame's slots. */
        bool is_pointer = operands->result.id == stack || (operands->is_on_stack && operation->verb == VERB_ADDRESS);
        if (is_pointer && operation->result != analysis->semantics->stack_pointer &&
            (operation->result == NO_REGISTER || operation->result != analysis->semantics->frame_pointer) &&
            !analysis->facts[i].is_frame)
            lowest = MIN(lowest, operands->result.offset);
    }
    return lowest;
}

/* The first pass learns how each slot is used, and the second notes those that are both stored and read. */
static void find_stack_spills(struct code_analysis *analysis)
{
    AUTO(map_free) struct map uses = {0};
    int64_t limit = lowest_address_taken(analysis);
    for (int noting = 0; noting < 2; noting++) {
        for (uint32_t i = 0; i < analysis->count; i++) {
            const struct operation *operation = &analysis->operations[i];
            if (!operands_of(analysis, i)->is_on_stack || !operation_accesses_memory(operation) ||
                operation->memory.index != NO_REGISTER || slot_of(analysis, i) >= limit ||
                (noting ? !may_be_spill(analysis, i)
                        : analysis->facts[i].is_frame || analysis->facts[i].kinds & NOTE_BIT(NOTE_MONITOR)))
                continue;
            for (uint64_t part = 0, parts = operation_transfer_count(operation); part < parts; part++) {
                uint64_t slot = (uint64_t)slot_of(analysis, i) + part * operation->memory.size / parts,
                         use = map_get(&uses, slot, 0);
                if (!noting)
                    map_set(&uses, slot, 0, use | (operation->memory.reads ? IS_READ : IS_STORED));
                else if (use == (IS_STORED | IS_READ))
                    analysis_add_note(analysis, i, NOTE_SPILL, operation->memory.writes ? "spill" : "reload");
            }
        }
    }
}

static bool is_vector(uint8_t reg)
{
    return reg / REGISTER_VECTOR == 1;
}

/* A value in a vector register is a spill if the same value is later copied out of that register. */
static void find_vector_spills(struct code_analysis *analysis)
{
    AUTO(map_free) struct map uses = {0};
    for (int noting = 0; noting < 2; noting++) {
        for (uint32_t i = 0; i < analysis->count; i++) {
            const struct operation *operation = &analysis->operations[i];
            bool is_to_vector = is_vector(operation->result);
            if (operation->verb != VERB_COPY || operation->inputs[0] == NO_REGISTER ||
                is_to_vector == is_vector(operation->inputs[0]) || !may_be_spill(analysis, i))
                continue;
            uint64_t id = operands_of(analysis, i)->result.id,
                     reg = is_to_vector ? operation->result : operation->inputs[0];
            uint64_t use = map_get(&uses, id, reg);
            if (!noting)
                map_set(&uses, id, reg, use | (is_to_vector ? IS_STORED : IS_READ));
            else if (use == (IS_STORED | IS_READ))
                analysis_add_note(analysis, i, NOTE_SPILL, is_to_vector ? "spill" : "reload");
        }
    }
}

void find_spills(struct code_analysis *analysis)
{
    /* An interpreter keeps the program's data on the stack, so those accesses are not spills. */
    if (analysis->decoded->code->producer == PRODUCER_INTERPRETER)
        return;
    find_stack_spills(analysis);
    find_vector_spills(analysis);
}
