/* It walks both listings from the top. A place is a register or a spill's slot, and holds the number of a value. */
#include "analyze/diff/same_wiring.h"

#include "analyze/diff/value_origins.h"
#include "base/text.h"

/* A value that the listing does not make has the number of the place where it is at first. The others follow these. */
#define FIRST_MADE_VALUE (UINT64_C(1) << 33)

/* This bit is added to a value's number where its upper 32 bits have been cleared. */
#define LOWER_HALF (UINT64_C(1) << 63)

enum value_use { READ_WHOLE = 1, READ_AS_POINTER = 2 };

/* Two places whose values come from outside the listings, and were first used together in one pair. */
struct incoming_value {
    uint64_t places[SIDE_COUNT];
    size_t pair;
};

/* Each of these has a bit for every register that has been filled since the last call. */
struct filled_registers {
    uint64_t all, by_copy, unread;
};

struct wiring {
    const struct semantics *semantics;
    bool is_generated;       /* A JIT chooses other registers and slots each time that it compiles the same source. */
    struct map values;       /* It gives the value for a side and a place. */
    struct map counterparts; /* It gives the other side's value for a side and a value from outside. */
    struct map uses;         /* It gives the uses of a value from outside, by its number before. */
    VECTOR(struct incoming_value) incoming;
    struct filled_registers filled[SIDE_COUNT];
    uint32_t read_in_part; /* The present instruction reads only the lower half of these registers before. */
    uint64_t made_count;
    size_t pair;
};

static uint64_t contents_of(const struct wiring *wiring, int side, uint64_t place)
{
    uint64_t value = map_get(&wiring->values, (uint64_t)side, place);
    return value ? value : place;
}

static uint64_t value_in(const struct wiring *wiring, int side, uint64_t place)
{
    return contents_of(wiring, side, place) & ~LOWER_HALF;
}

static bool halves_agree(const struct wiring *wiring, uint64_t before_place, uint64_t after_place)
{
    return !((contents_of(wiring, BEFORE, before_place) ^ contents_of(wiring, AFTER, after_place)) & LOWER_HALF);
}

static void add_use(struct wiring *wiring, uint64_t before_place, enum value_use use)
{
    uint64_t value = value_in(wiring, BEFORE, before_place);
    if (value && value < FIRST_MADE_VALUE)
        map_set(&wiring->uses, value, 0, map_get(&wiring->uses, value, 0) | use);
}

static bool may_agree(const struct wiring *wiring, uint64_t before_place, uint64_t after_place)
{
    uint64_t before = value_in(wiring, BEFORE, before_place), after = value_in(wiring, AFTER, after_place);
    if (!before || !after || before >= FIRST_MADE_VALUE || after >= FIRST_MADE_VALUE)
        return before == after;
    uint64_t known = map_get(&wiring->counterparts, BEFORE, before);
    return known ? known == after : !map_get(&wiring->counterparts, AFTER, after);
}

static void note_read(struct wiring *wiring, int side, uint64_t place)
{
    if (place && place <= REGISTER_FLAGS)
        wiring->filled[side].unread &= ~(UINT64_C(1) << (place - 1));
}

/* Values from outside are taken for the same when they are first used together. */
static bool agree(struct wiring *wiring, uint64_t before_place, uint64_t after_place)
{
    bool reads_whole =
        before_place && before_place <= REGISTER_VECTOR && !(wiring->read_in_part >> (before_place - 1) & 1);
    if (!may_agree(wiring, before_place, after_place) ||
        (reads_whole && !halves_agree(wiring, before_place, after_place)))
        return false;
    if (reads_whole)
        add_use(wiring, before_place, READ_WHOLE);
    note_read(wiring, BEFORE, before_place);
    note_read(wiring, AFTER, after_place);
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
    /* These negate or shift one operand, or treat its lanes differently. */
    if (strstr(stem, "addsub") || text_equal(stem, "addp") || strstr(stem, "andn") || strstr(stem, "orn") ||
        (listed->operands && strchr(listed->operands, '#')))
        return false;
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (text_starts_with(stem, stems[i]))
            return true;
    return false;
}

/* A value that nothing has read can only be there to be passed on. Another may be passed too, or be left over. */
static bool passed_value_agrees(struct wiring *wiring, uint8_t reg, uint64_t also_passed)
{
    uint64_t passed = wiring->filled[BEFORE].unread | wiring->filled[AFTER].unread | also_passed;
    return !(passed >> reg & 1) || agree(wiring, place_of(reg), place_of(reg));
}

/* A call or a return names no registers, so what was put in those of the calling convention is checked. */
static bool passed_values_agree(struct wiring *wiring, const struct listed_instruction *listed)
{
    const struct semantics *semantics = wiring->semantics;
    struct filled_registers before = wiring->filled[BEFORE], after = wiring->filled[AFTER];
    uint64_t on_both = wiring->is_generated ? before.by_copy & after.by_copy : before.all & after.all;
    if (listed->instruction.flow == FLOW_RETURN)
        return passed_value_agrees(wiring, semantics->call_result, on_both | before.by_copy | after.by_copy) &&
               passed_value_agrees(wiring, REGISTER_VECTOR, on_both);
    if (listed->instruction.flow != FLOW_CALL && !(listed->note_kinds & NOTE_BIT(NOTE_CALL)))
        return true;
    for (size_t i = 0; i < semantics->java_argument_count; i++)
        if (!passed_value_agrees(wiring, semantics->java_arguments[i], on_both))
            return false;
    for (unsigned i = 0; i < VECTOR_ARGUMENT_COUNT; i++)
        if (!passed_value_agrees(wiring, (uint8_t)(REGISTER_VECTOR + i), on_both))
            return false;
    return true;
}

/* These are the registers in the text, which may be more than the operation has. */
static bool sources_agree(struct wiring *wiring, const struct compared_pair *pair)
{
    const struct compared_instruction *own = pair->sides[BEFORE];
    const struct named_registers *before = &own->registers, *after = &pair->sides[AFTER]->registers;
    if (own->operation.verb != VERB_OTHER && own->operation.verb != VERB_DIVIDE)
        return true;
    /* In x86's short forms, the only source is one of the operation's two inputs, which may have been swapped. */
    if (MAX(before->source_count, after->source_count) <= 1 && own->operation.inputs[1] != NO_REGISTER)
        return true;
    if (before->source_count != after->source_count)
        return false;
    if (is_commutative(own->listed) && before->source_count == 2)
        return both_agree(wiring, before->sources, after->sources, true);
    for (size_t i = 0; i < before->source_count; i++)
        if (!agree(wiring, place_of(before->sources[i]), place_of(after->sources[i])))
            return false;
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
    wiring->read_in_part = before->registers.narrow;
    if (operation_accesses_memory(&before->operation))
        add_use(wiring, place_of(old->base), READ_AS_POINTER);
    return both_agree(wiring, before->operation.inputs, after->operation.inputs, is_commutative(before->listed)) &&
           both_agree(wiring, (const uint8_t[]){old->base, old->index}, (const uint8_t[]){new->base, new->index},
                      old->scale == 1) &&
           sources_agree(wiring, pair) && passed_values_agree(wiring, before->listed);
}

static void set_register(struct wiring *wiring, int side, uint8_t reg, uint64_t value, bool by_copy)
{
    if (reg >= REGISTER_FLAGS)
        return;
    map_set(&wiring->values, (uint64_t)side, place_of(reg), value);
    struct filled_registers *filled = &wiring->filled[side];
    uint64_t bit = UINT64_C(1) << reg;
    filled->all |= bit;
    filled->unread |= bit;
    filled->by_copy = by_copy ? filled->by_copy | bit : filled->by_copy & ~bit;
}

/* Both architectures clear a register's upper half when they write its lower one. */
static uint64_t half_written_by(const struct compared_instruction *own)
{
    uint8_t result = own->operation.result;
    return result < REGISTER_VECTOR && own->registers.narrow >> result & 1 ? LOWER_HALF : 0;
}

static void set_results(struct wiring *wiring, const struct compared_pair *pair)
{
    uint64_t result = FIRST_MADE_VALUE + wiring->made_count++, by_product = FIRST_MADE_VALUE + wiring->made_count++;
    result |= half_written_by(pair->sides[BEFORE]) | half_written_by(pair->sides[AFTER]);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct compared_instruction *own = pair->sides[side];
        bool is_call = own->listed->instruction.flow == FLOW_CALL;
        for (int reg = 0; reg < REGISTER_FLAGS; reg++)
            if (own->operation.clobbers >> reg & 1)
                set_register(wiring, side, (uint8_t)reg, by_product, false);
        set_register(wiring, side, is_call ? wiring->semantics->call_result : own->operation.result, result, false);
        if (own->is_spill && own->operation.memory.writes)
            map_set(&wiring->values, (uint64_t)side, slot_of(own), result);
        if (is_call)
            wiring->filled[side] = (struct filled_registers){0};
    }
}

static bool is_copy(const struct compared_pair *pair)
{
    return pair->sides[pair->sides[BEFORE] ? BEFORE : AFTER]->is_copy;
}

static void follow_copies(struct wiring *wiring, const struct compared_pair *pair)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct compared_instruction *copy = pair->sides[side];
        if (!copy)
            continue;
        uint64_t source = place_of(copy->operation.inputs[0]);
        note_read(wiring, side, source);
        set_register(wiring, side, copy->operation.result, contents_of(wiring, side, source) | half_written_by(copy),
                     true);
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
    vector_each (value, &wiring->incoming) {
        uint64_t before = value->places[BEFORE], after = value->places[AFTER];
        bool is_read_whole = map_get(&wiring->uses, before, 0) & READ_WHOLE;
        if (is_loop && (!may_agree(wiring, before, after) || (is_read_whole && !halves_agree(wiring, before, after))))
            return value->pair;
    }
    return SIZE_MAX;
}

static bool origins_agree(const struct wiring *wiring, const struct incoming_value *value, struct origin before,
                          struct origin after)
{
    uint64_t place = value->places[BEFORE];
    bool is_invariant = value_in(wiring, BEFORE, place) == place;
    bool are_equal = before.kind == after.kind && before.identity == after.identity;
    bool are_constants = before.kind == ORIGIN_CONSTANT && after.kind == ORIGIN_CONSTANT;
    /* A JIT's pointers move, and where its loop starts depends on the turns that it has peeled off. */
    if (wiring->is_generated)
        return !are_constants || are_equal || !is_invariant || map_get(&wiring->uses, place, 0) & READ_AS_POINTER;
    if (!is_invariant)
        return !are_constants || are_equal;
    if (before.kind != ORIGIN_OTHER && after.kind != ORIGIN_OTHER)
        return are_equal;
    /* Without optimisation, each variable has a slot of its own. */
    bool is_other_slot = place >= FIRST_SLOT && place != value->places[AFTER];
    return before.kind != ORIGIN_CONSTANT && after.kind != ORIGIN_CONSTANT && !is_other_slot;
}

static size_t find_other_origin(const struct wiring *wiring, const struct key_maker *maker,
                                const struct diff_subject subjects[SIDE_COUNT])
{
    AUTO(lead_in_free) struct lead_in before = lead_in_of(maker, &subjects[BEFORE]);
    AUTO(lead_in_free) struct lead_in after = lead_in_of(maker, &subjects[AFTER]);
    vector_each (value, &wiring->incoming)
        if (!origins_agree(wiring, value, lead_in_find_origin(&before, value->places[BEFORE]),
                           lead_in_find_origin(&after, value->places[AFTER])))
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

size_t wiring_find_difference(const pair_vector *pairs, const struct key_maker *maker,
                              const struct diff_subject subjects[SIDE_COUNT])
{
    size_t found = find_other_target(pairs);
    /* An imported listing has no bytes to tell its values by. */
    bool has_bytes = subjects[BEFORE].instructions.items[0]->bytes && subjects[AFTER].instructions.items[0]->bytes;
    if (found != SIZE_MAX || !maker->semantics || !has_bytes)
        return found;
    enum code_kind kind = subjects[BEFORE].code->kind;
    struct wiring wiring = {.semantics = maker->semantics, .is_generated = kind == KIND_JIT || kind == KIND_RUNTIME};
    found = walk_values(&wiring, pairs, subjects[BEFORE].loop);
    if (found == SIZE_MAX && subjects[BEFORE].loop)
        found = find_other_origin(&wiring, maker, subjects);
    map_free(&wiring.uses);
    map_free(&wiring.values);
    map_free(&wiring.counterparts);
    vector_free(&wiring.incoming);
    return found;
}
