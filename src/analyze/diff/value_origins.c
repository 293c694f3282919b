#include "analyze/diff/value_origins.h"

/* AArch64 takes four instructions for a constant, and a vector of it takes two more. */
enum { DEPTH_LIMIT = 6 };

struct lead_in lead_in_of(const struct key_maker *maker, const struct diff_subject *subject)
{
    struct diff_subject earlier = {.code = subject->code};
    for (size_t i = 0; i < subject->whole_count && &subject->whole[i] != *subject->instructions.items; i++)
        if (!subject->whole[i].is_slow_path && !subject->whole[i].instruction.is_padding)
            vector_push(&earlier.instructions, &subject->whole[i]);
    struct lead_in lead_in = {.instructions = instruction_keys_make(maker, &earlier),
                              .count = earlier.instructions.count,
                              .semantics = maker->semantics};
    vector_free(&earlier.instructions);
    return lead_in;
}

void lead_in_free(struct lead_in *lead_in)
{
    free(lead_in->instructions);
}

static bool writes(const struct compared_instruction *own, uint64_t place)
{
    return place >= FIRST_SLOT ? own->is_spill && own->operation.memory.writes && slot_of(own) == place
                               : place_of(own->operation.result) == place;
}

static bool spoils(const struct lead_in *lead_in, const struct compared_instruction *own, uint64_t place)
{
    bool is_result = place == place_of(lead_in->semantics->call_result) || place == place_of(REGISTER_VECTOR);
    return (is_result && own->listed->instruction.flow == FLOW_CALL) ||
           (place <= REGISTER_FLAGS && own->operation.clobbers >> (place - 1) & 1);
}

/* Returns the place from which the instruction only moves a value, or 0. */
static uint64_t moved_from(const struct compared_instruction *own)
{
    const struct operation *operation = &own->operation;
    if ((operation->verb != VERB_COPY && operation->verb != VERB_STORE) || operation_transfer_count(operation) > 1)
        return 0;
    if (operation->memory.reads)
        return own->is_spill ? slot_of(own) : 0;
    return place_of(operation->inputs[0]);
}

static struct origin origin_before(const struct lead_in *lead_in, size_t end, uint64_t place, int depth);

static struct origin origin_of_result(const struct lead_in *lead_in, size_t index, int depth)
{
    const struct compared_instruction *own = &lead_in->instructions[index];
    const struct operation *operation = &own->operation;
    if (operation->has_constant && !own->has_address && (operation->verb == VERB_COPY || operation->verb == VERB_STORE))
        return (struct origin){.kind = ORIGIN_CONSTANT, .identity = (uint64_t)operation->constant};
    if (depth == DEPTH_LIMIT || operation->reads_flags || (operation->memory.reads && !own->has_address))
        return (struct origin){.kind = ORIGIN_OTHER};
    uint8_t inputs[3 + SOURCE_LIMIT] = {operation->memory.base, operation->memory.index};
    size_t count = 2;
    if (operation->verb != VERB_ADDRESS) {
        /* In x86's short forms, the destination is an input too. */
        if (!own->registers.source_count || operation->inputs[0] == operation->result)
            inputs[count++] = operation->inputs[0];
        memcpy(inputs + count, own->registers.sources, own->registers.source_count);
        count += own->registers.source_count;
    }
    uint64_t parts[2] = {(uintptr_t)own->key};
    for (size_t i = 0; i < count; i++) {
        if (inputs[i] == NO_REGISTER)
            continue;
        struct origin input = origin_before(lead_in, index, place_of(inputs[i]), depth + 1);
        if (input.kind != ORIGIN_CONSTANT)
            return (struct origin){.kind = ORIGIN_OTHER};
        parts[1] = input.identity;
        parts[0] = hash_bytes(parts, sizeof parts);
    }
    return (struct origin){.kind = ORIGIN_CONSTANT, .identity = parts[0]};
}

static struct origin origin_before(const struct lead_in *lead_in, size_t end, uint64_t place, int depth)
{
    while (end--) {
        const struct compared_instruction *own = &lead_in->instructions[end];
        if (spoils(lead_in, own, place))
            return (struct origin){.kind = ORIGIN_OTHER};
        if (!writes(own, place))
            continue;
        place = moved_from(own);
        if (!place)
            return origin_of_result(lead_in, end, depth);
    }
    const struct semantics *semantics = lead_in->semantics;
    bool is_argument = place >= place_of(REGISTER_VECTOR) && place < place_of(REGISTER_VECTOR) + VECTOR_ARGUMENT_COUNT;
    for (size_t i = 0; i < semantics->java_argument_count; i++)
        is_argument |= place == place_of(semantics->java_arguments[i]);
    /* Code that starts with its loop may be only a piece of a function. */
    return (struct origin){.kind = is_argument && lead_in->count ? ORIGIN_ARGUMENT : ORIGIN_OTHER, .identity = place};
}

struct origin lead_in_find_origin(const struct lead_in *lead_in, uint64_t place)
{
    return origin_before(lead_in, lead_in->count, place, 0);
}
