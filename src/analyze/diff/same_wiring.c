/* It walks both listings from the top. A place is a register or a spill's slot, and holds the number of a value. */
#include "analyze/diff/same_wiring.h"

#include "base/text.h"

enum { VECTOR_ARGUMENT_COUNT = 8 };

/* A value that the listing does not make has the number of the place where it is at first. The others follow these. */
#define FIRST_SLOT (UINT64_C(1) << 32)
#define FIRST_MADE_VALUE (UINT64_C(1) << 33)

/* Two places whose values come from outside the listings, and were first used together in one pair. */
struct incoming_value {
    uint64_t places[SIDE_COUNT];
    size_t pair;
};

struct wiring {
    const struct semantics *semantics;
    struct map values;       /* It gives the value for a side and a place. */
    struct map counterparts; /* It gives the other side's value for a side and a value from outside. */
    VECTOR(struct incoming_value) incoming;
    uint64_t copied[SIDE_COUNT]; /* Each has a bit for every register that a copy has filled since the last call. */
    uint64_t made_count;
    size_t pair;
};

/* Places count from 1, and 0 is none. */
static uint64_t place_of(uint8_t reg)
{
    return reg == NO_REGISTER ? 0 : reg + 1U;
}

static uint64_t slot_of(const struct compared_instruction *spill)
{
    return FIRST_SLOT + (uint32_t)spill->operation.memory.displacement;
}

static uint64_t value_in(const struct wiring *wiring, int side, uint64_t place)
{
    uint64_t value = map_get(&wiring->values, (uint64_t)side, place);
    return value ? value : place;
}

static bool may_agree(const struct wiring *wiring, uint64_t before_place, uint64_t after_place)
{
    uint64_t before = value_in(wiring, BEFORE, before_place), after = value_in(wiring, AFTER, after_place);
    if (!before || !after || before >= FIRST_MADE_VALUE || after >= FIRST_MADE_VALUE)
        return before == after;
    uint64_t known = map_get(&wiring->counterparts, BEFORE, before);
    return known ? known == after : !map_get(&wiring->counterparts, AFTER, after);
}

/* Values from outside are taken for the same when they are first used together. */
static bool agree(struct wiring *wiring, uint64_t before_place, uint64_t after_place)
{
    if (!may_agree(wiring, before_place, after_place))
        return false;
    uint64_t before = value_in(wiring, BEFORE, before_place), after = value_in(wiring, AFTER, after_place);
    if (before && before < FIRST_MADE_VALUE && !map_get(&wiring->counterparts, BEFORE, before)) {
        map_set(&wiring->counterparts, BEFORE, before, after);
        map_set(&wiring->counterparts, AFTER, after, before);
        vector_push(&wiring->incoming, {.places = {before, after}, .pair = wiring->pair});
    }
    return true;
}

static bool both_agree(struct wiring *wiring, const uint8_t before[2], const uint8_t after[2], bool may_swap)
{
    bool swaps = may_swap && !(may_agree(wiring, place_of(before[0]), place_of(after[0])) &&
                               may_agree(wiring, place_of(before[1]), place_of(after[1])));
    return agree(wiring, place_of(before[0]), place_of(after[swaps])) &&
           agree(wiring, place_of(before[1]), place_of(after[!swaps]));
}

static bool is_commutative(const struct listed_instruction *listed)
{
    static const char *const stems[] = {"add", "mul", "and", "or", "xor", "eor", "test", "tst"};
    const char *stem = listed->mnemonic ? listed->mnemonic + strspn(listed->mnemonic, "vpfi") : "";
    /* These negate or shift one operand. */
    if (strstr(stem, "andn") || strstr(stem, "orn") || (listed->operands && strchr(listed->operands, '#')))
        return false;
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (text_starts_with(stem, stems[i]))
            return true;
    return false;
}

/* A call or a return names no registers, so what was copied into those of the calling convention is checked. */
static bool passed_values_agree(struct wiring *wiring, enum flow flow)
{
    const struct semantics *semantics = wiring->semantics;
    uint8_t result = semantics->call_result;
    if (flow == FLOW_RETURN && (wiring->copied[BEFORE] | wiring->copied[AFTER]) >> result & 1)
        return agree(wiring, place_of(result), place_of(result));
    for (size_t i = 0; flow == FLOW_CALL && i < semantics->java_argument_count; i++) {
        uint8_t argument = semantics->java_arguments[i];
        if ((wiring->copied[BEFORE] & wiring->copied[AFTER]) >> argument & 1 &&
            !agree(wiring, place_of(argument), place_of(argument)))
            return false;
    }
    return true;
}

static bool inputs_agree(struct wiring *wiring, const struct compared_pair *pair)
{
    const struct compared_instruction *before = pair->sides[BEFORE], *after = pair->sides[AFTER];
    const struct memory_operand *old = &before->operation.memory, *new = &after->operation.memory;
    if (before->is_spill != after->is_spill && old->displacement != new->displacement)
        return false;
    if (before->is_spill && after->is_spill && old->reads && !agree(wiring, slot_of(before), slot_of(after)))
        return false;
    return both_agree(wiring, before->operation.inputs, after->operation.inputs, is_commutative(before->listed)) &&
           both_agree(wiring, (const uint8_t[]){old->base, old->index}, (const uint8_t[]){new->base, new->index},
                      old->scale == 1) &&
           passed_values_agree(wiring, before->listed->instruction.flow);
}

static void set_register(struct wiring *wiring, int side, uint8_t reg, uint64_t value, bool by_copy)
{
    if (reg >= REGISTER_FLAGS)
        return;
    map_set(&wiring->values, (uint64_t)side, place_of(reg), value);
    wiring->copied[side] = (wiring->copied[side] & ~(UINT64_C(1) << reg)) | (uint64_t)by_copy << reg;
}

static void set_results(struct wiring *wiring, const struct compared_pair *pair)
{
    uint64_t result = FIRST_MADE_VALUE + wiring->made_count++, by_product = FIRST_MADE_VALUE + wiring->made_count++;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct compared_instruction *own = pair->sides[side];
        bool is_call = own->listed->instruction.flow == FLOW_CALL;
        for (int reg = 0; reg < REGISTER_FLAGS; reg++)
            if (own->operation.clobbers >> reg & 1)
                set_register(wiring, side, (uint8_t)reg, by_product, false);
        set_register(wiring, side, is_call ? wiring->semantics->call_result : own->operation.result, result, false);
        if (own->is_spill && own->operation.memory.writes)
            map_set(&wiring->values, (uint64_t)side, slot_of(own), result);
        wiring->copied[side] = is_call ? 0 : wiring->copied[side];
    }
}

static bool is_copy(const struct compared_pair *pair)
{
    return pair->sides[pair->sides[BEFORE] ? BEFORE : AFTER]->is_copy;
}

static void follow_copies(struct wiring *wiring, const struct compared_pair *pair)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct operation *copy = pair->sides[side] ? &pair->sides[side]->operation : NULL;
        if (copy)
            set_register(wiring, side, copy->result, value_in(wiring, side, place_of(copy->inputs[0])), true);
    }
}

/* A function's arguments are in the same registers, whatever the allocator does. */
static void fix_arguments(struct wiring *wiring)
{
    for (size_t i = 0; i < wiring->semantics->java_argument_count; i++)
        agree(wiring, place_of(wiring->semantics->java_arguments[i]), place_of(wiring->semantics->java_arguments[i]));
    for (uint64_t i = 0; i < VECTOR_ARGUMENT_COUNT; i++)
        agree(wiring, place_of(REGISTER_VECTOR) + i, place_of(REGISTER_VECTOR) + i);
}

static size_t walk_values(struct wiring *wiring, const pair_vector *pairs, bool is_loop)
{
    if (!is_loop)
        fix_arguments(wiring);
    for (; wiring->pair < pairs->count; wiring->pair++) {
        const struct compared_pair *pair = &pairs->items[wiring->pair];
        if (is_copy(pair))
            follow_copies(wiring, pair);
        else if (inputs_agree(wiring, pair))
            set_results(wiring, pair);
        else
            return wiring->pair;
    }
    /* A loop's next turn must find the same values again. */
    vector_each (value, &wiring->incoming)
        if (is_loop && !may_agree(wiring, value->places[BEFORE], value->places[AFTER]))
            return value->pair;
    return SIZE_MAX;
}

static size_t find_other_target(const pair_vector *pairs)
{
    /* It gives the position of a side's address among the instructions that are no copies, counted from 1. */
    AUTO(map_free) struct map positions = {0};
    uint64_t position = 1;
    vector_each (pair, pairs) {
        for (int side = 0; side < SIDE_COUNT; side++)
            if (pair->sides[side])
                map_set(&positions, (uint64_t)side, pair->sides[side]->listed->instruction.address, position);
        position += !is_copy(pair);
    }
    vector_each (pair, pairs) {
        uint64_t targets[SIDE_COUNT] = {0};
        for (int side = 0; side < SIDE_COUNT; side++)
            if (pair->sides[side] && pair->sides[side]->listed->instruction.has_target)
                targets[side] = map_get(&positions, (uint64_t)side, pair->sides[side]->listed->instruction.target);
        if (targets[BEFORE] != targets[AFTER])
            return (size_t)(pair - pairs->items);
    }
    return SIZE_MAX;
}

size_t wiring_find_difference(const pair_vector *pairs, const struct semantics *semantics, bool is_loop)
{
    struct wiring wiring = {.semantics = semantics};
    size_t found = find_other_target(pairs);
    if (found == SIZE_MAX && semantics)
        found = walk_values(&wiring, pairs, is_loop);
    map_free(&wiring.values);
    map_free(&wiring.counterparts);
    vector_free(&wiring.incoming);
    return found;
}
