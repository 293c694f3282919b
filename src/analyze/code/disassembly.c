/*
 * Decodes in a linear sweep. Code may have data in it, after which a sweep can be out of step. So it falls back into
 * step at anchors, which are the addresses that are known to start instructions.
 */
#include "analyze/code/disassembly.h"

enum anchor {
    NO_ANCHOR,
    LIKELY_START, /* A branch goes here, or a source line begins here. */
    CERTAIN_START,
};

enum { SWEEP_LIMIT = 3 };

struct sweep {
    struct decoder *decoder;
    const struct code *code;
    uint8_t *anchors;
    disassembly *out;
};

/* Where an instruction would run over an anchor, the bytes before that are data. */
static struct instruction decode_between_anchors(const struct sweep *sweep, uint32_t offset, bool in_step)
{
    struct bytes rest = {.data = sweep->code->bytes.data + offset, .size = sweep->code->size - offset};
    struct instruction instruction = decoder_decode(sweep->decoder, rest, sweep->code->address + offset);
    for (uint8_t length = 1; length < instruction.length; length++)
        if (sweep->anchors[offset + length] >= (in_step ? CERTAIN_START : LIKELY_START))
            return (struct instruction){.address = instruction.address, .length = length, .flow = FLOW_DATA};
    return instruction;
}

/* Returns true if a branch goes back into the middle of what was decoded, so that another sweep is needed. */
static bool sweep_once(const struct sweep *sweep)
{
    bool in_step = true, missed = false;
    sweep->out->count = 0;
    for (uint32_t offset = 0; offset < sweep->code->size;) {
        in_step |= sweep->anchors[offset] != NO_ANCHOR;
        struct instruction instruction = decode_between_anchors(sweep, offset, in_step);
        vector_push(sweep->out, {.instruction = instruction, .offset = offset});
        uint64_t target = instruction.target - sweep->code->address;
        if (in_step && instruction.has_target && target < sweep->code->size && !sweep->anchors[target]) {
            sweep->anchors[target] = LIKELY_START;
            missed |= target < offset && sweep->out->items[disassembly_find(sweep->out, target)].offset != target;
        }
        in_step &= flow_falls_through(instruction.flow);
        offset += instruction.length;
    }
    return missed;
}

void disassembly_sketch(const struct code *code, disassembly *out)
{
    vector_each (address, &code->sampled_addresses)
        if (!out->count || vector_last(out)->offset != address->offset)
            vector_push(out, {.instruction = {.address = code->address + address->offset, .flow = FLOW_DATA},
                              .offset = address->offset});
}

void disassemble(struct decoder *decoder, const struct code *code, const struct line_table *lines, disassembly *out)
{
    AUTO_FREE uint8_t *anchors = memory_zeroed(code->size, 1);
    vector_each (range, &lines->ranges)
        if (range->offset < code->size)
            anchors[range->offset] = LIKELY_START;
    if (code->stub_offset < code->size)
        anchors[code->stub_offset] = LIKELY_START;
    vector_each (address, &code->sampled_addresses)
        anchors[address->offset] = CERTAIN_START;
    for (int sweeps = 1;
         sweep_once(&(struct sweep){.decoder = decoder, .code = code, .anchors = anchors, .out = out}) &&
         sweeps < SWEEP_LIMIT;)
        sweeps++;
    disassembly_set_jump_targets(out);
}

void disassembly_set_jump_targets(disassembly *instructions)
{
    for (size_t i = 0; i < instructions->count; i++) {
        size_t target = disassembly_target(instructions, i);
        if (target != SIZE_MAX)
            instructions->items[target].is_jump_target = true;
    }
}

size_t disassembly_index_at(const disassembly *instructions, uint64_t offset)
{
    size_t found = disassembly_find(instructions, offset);
    return found < instructions->count && instructions->items[found].offset == offset ? found : SIZE_MAX;
}

void disassembly_find_table_jumps(const struct code *code, disassembly *instructions, table_jump_vector *jumps)
{
    vector_each (site, &code->observed.sites) {
        size_t from = (*site)->targets.count ? disassembly_index_at(instructions, (*site)->offset) : SIZE_MAX;
        if (from == SIZE_MAX || instructions->items[from].instruction.flow != FLOW_JUMP)
            continue;
        vector_each (target, &(*site)->targets) {
            size_t to = target->distance
                            ? disassembly_index_at(instructions, (*site)->offset + (uint64_t)target->distance)
                            : SIZE_MAX;
            if (to == SIZE_MAX)
                continue;
            instructions->items[to].is_jump_target = true;
            vector_push(jumps, {.from = (uint32_t)from, .to = (uint32_t)to});
        }
    }
}

size_t disassembly_find(const disassembly *instructions, uint64_t offset)
{
    return vector_partition(instructions, entry, entry->offset < offset);
}

size_t disassembly_target(const disassembly *instructions, size_t index)
{
    const struct decoded_instruction *from = &instructions->items[index];
    if (!from->instruction.has_target || from->instruction.flow == FLOW_CALL)
        return SIZE_MAX;
    return disassembly_index_at(instructions, from->instruction.target - from->instruction.address + from->offset);
}
