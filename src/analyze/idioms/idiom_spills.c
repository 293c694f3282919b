/*
 * A spill is a register's value that goes to a stack slot, or to a vector register, and comes back. A slot whose
 * address may have been taken is part of an object, and one that is never read is an argument.
 */
#include "analyze/idioms/idiom_parts.h"
#include "base/text.h"

enum slot_use { IS_STORED = 1, IS_READ = 2 };

static bool is_candidate(const struct insight *insight, uint32_t index)
{
    const struct instruction_insight *own = &insight->each[index];
    const struct study *study = insight->study;
    bool is_stub = study->code->stub_offset && study->instructions.items[index].offset >= study->code->stub_offset;
    return !is_stub && !own->is_frame && !own->is_slow_path && !(own->kinds & JVM_MACHINERY);
}

static int64_t slot_of(const struct insight *insight, uint32_t index)
{
    return operands_of(insight, index)->base.offset + insight->operations[index].memory.displacement;
}

/* Whatever lies above such an address may be part of the same object. HotSpot keeps no objects on the stack. */
static int64_t lowest_address_taken(const struct insight *insight)
{
    const struct code *code = insight->study->code;
    int64_t lowest = INT64_MAX;
    uint32_t stack = value_on_entry(insight->semantics->stack_pointer).id;
    for (uint32_t i = 0; !code_is_hotspots(code) && i < insight->count; i++) {
        const struct operation *operation = &insight->operations[i];
        const struct operands *operands = operands_of(insight, i);
        if (operands->is_on_stack && operation->memory.index != NO_REGISTER)
            lowest = MIN(lowest, slot_of(insight, i));
        /* On x86, a frame pointer is set before the frame is made, so it points above all of that. */
        bool is_pointer = operands->result.id == stack || (operands->is_on_stack && operation->verb == VERB_ADDRESS);
        if (is_pointer && operation->result != insight->semantics->stack_pointer &&
            (operation->result == NO_REGISTER || operation->result != insight->semantics->frame_pointer) &&
            !insight->each[i].is_frame)
            lowest = MIN(lowest, operands->result.offset);
    }
    return lowest;
}

static void find_stack_spills(struct insight *insight)
{
    AUTO(map_free) struct map uses = {0};
    int64_t limit = lowest_address_taken(insight);
    for (int noting = 0; noting < 2; noting++) {
        for (uint32_t i = 0; i < insight->count; i++) {
            const struct operation *operation = &insight->operations[i];
            if (!operands_of(insight, i)->is_on_stack || !operation_accesses_memory(operation) ||
                operation->memory.index != NO_REGISTER || slot_of(insight, i) >= limit ||
                (noting ? !is_candidate(insight, i)
                        : insight->each[i].is_frame || insight->each[i].kinds & NOTE_BIT(NOTE_MONITOR)))
                continue;
            for (uint64_t part = 0, parts = operation_transfer_count(operation); part < parts; part++) {
                uint64_t slot = (uint64_t)slot_of(insight, i) + part * operation->memory.size / parts,
                         use = map_get(&uses, slot, 0);
                if (!noting)
                    map_set(&uses, slot, 0, use | (operation->memory.reads ? IS_READ : IS_STORED));
                else if (use == (IS_STORED | IS_READ))
                    insight_note(insight, i, NOTE_SPILL, operation->memory.writes ? "spill" : "reload");
            }
        }
    }
}

static bool is_vector(uint8_t reg)
{
    return reg / REGISTER_VECTOR == 1;
}

/* A value comes back if the same one is copied out of the same vector register. */
static void find_vector_spills(struct insight *insight)
{
    AUTO(map_free) struct map uses = {0};
    for (int noting = 0; noting < 2; noting++) {
        for (uint32_t i = 0; i < insight->count; i++) {
            const struct operation *operation = &insight->operations[i];
            bool leaves = is_vector(operation->result);
            if (operation->verb != VERB_COPY || operation->inputs[0] == NO_REGISTER ||
                leaves == is_vector(operation->inputs[0]) || !is_candidate(insight, i))
                continue;
            uint64_t id = operands_of(insight, i)->result.id, reg = leaves ? operation->result : operation->inputs[0];
            uint64_t use = map_get(&uses, id, reg);
            if (!noting)
                map_set(&uses, id, reg, use | (leaves ? IS_STORED : IS_READ));
            else if (use == (IS_STORED | IS_READ))
                insight_note(insight, i, NOTE_SPILL, leaves ? "spill" : "reload");
        }
    }
}

void find_spills(struct insight *insight)
{
    /* An interpreter's stack is its data. */
    if (text_equal(insight->study->code->source, "interpreter"))
        return;
    find_stack_spills(insight);
    find_vector_spills(insight);
}
