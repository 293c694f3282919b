#include "analyze/code/values.h"

/*
 * A location is a register or a stack slot. After VALUE_CONSTANT, the ids of values come in three ranges: one for what
 * each location held on entry, two for each instruction (its result, and what it clobbers), and one for each location
 * at the start of each block, where paths merge.
 */
enum {
    LOCATION_COUNT = 128,
    FIRST_ENTRY_ID = VALUE_CONSTANT + 1,
    FIRST_RESULT_ID = FIRST_ENTRY_ID + LOCATION_COUNT,
    BLOCK_LIMIT = 30000,
    PASS_LIMIT = 24,
    STEP_DEPTH_LIMIT = 4,
    COMPARED_GROUP = 4,
};

/* These tell at which visit a block was last followed, and at which that last changed what it ends with. */
struct block_visits {
    uint32_t followed_at, changed_at;
};

/* This is what each location holds at the instruction that is being followed. */
struct machine_state {
    struct values *values;
    const struct semantics *semantics;
    struct value held[LOCATION_COUNT];
    int64_t slot_offsets[LOCATION_COUNT];
    size_t location_count;
    struct block_visits *visits;
    uint32_t visit_count;
};

struct value value_on_entry(uint8_t reg)
{
    return (struct value){.id = FIRST_ENTRY_ID + (uint32_t)reg};
}

uint8_t value_entry_register(struct value value)
{
    return value.id - FIRST_ENTRY_ID < REGISTER_COUNT && !value.offset ? (uint8_t)(value.id - FIRST_ENTRY_ID)
                                                                       : NO_REGISTER;
}

static uint32_t first_merge_id(const struct values *values)
{
    return FIRST_RESULT_ID + 2 * (uint32_t)values->count;
}

uint32_t values_definer(const struct values *values, struct value value)
{
    uint32_t number = value.id - FIRST_RESULT_ID;
    return number < 2 * values->count && number % 2 == 0 ? number / 2 : NO_INDEX;
}

struct value values_second_result(uint32_t index)
{
    return (struct value){.id = FIRST_RESULT_ID + 2 * index + 1};
}

uint32_t values_merge_block(const struct values *values, struct value value)
{
    return value.id >= first_merge_id(values) ? (value.id - first_merge_id(values)) / LOCATION_COUNT : NO_INDEX;
}

struct value values_incoming(const struct values *values, struct value merged, uint32_t predecessor)
{
    return values->exits[(size_t)predecessor * LOCATION_COUNT + (merged.id - first_merge_id(values)) % LOCATION_COUNT];
}

static struct value plus(struct value value, int64_t amount)
{
    return (struct value){.id = value.id, .offset = (int32_t)((uint32_t)value.offset + (uint32_t)amount)};
}

static struct value held_in(const struct machine_state *state, uint8_t reg)
{
    return reg == NO_REGISTER ? (struct value){0} : state->held[reg];
}

/* Returns the value in the stack slot at an offset, or NULL if there are too many slots to follow another. */
static struct value *slot_at(struct machine_state *state, int64_t offset)
{
    size_t location = REGISTER_COUNT;
    while (location < state->location_count && state->slot_offsets[location] != offset)
        location++;
    if (location == LOCATION_COUNT)
        return NULL;
    state->slot_offsets[location] = offset;
    state->location_count = MAX(state->location_count, location + 1);
    return &state->held[location];
}

static struct value result_of(const struct operation *operation, const struct operands *operands,
                              const struct value *slot, struct value made)
{
    const struct memory_operand *memory = &operation->memory;
    if (operation->verb == VERB_ADDRESS && memory->index == NO_REGISTER)
        return plus(memory->base == NO_REGISTER ? (struct value){.id = VALUE_CONSTANT} : operands->base,
                    memory->displacement);
    if (operation->verb != VERB_COPY && operation->verb != VERB_STORE)
        return made;
    if (operation->inputs[0] != NO_REGISTER)
        return operands->inputs[0];
    if (operation->has_constant)
        return plus((struct value){.id = VALUE_CONSTANT}, operation->constant);
    return slot && memory->reads ? *slot : made;
}

static void follow_instruction(struct machine_state *state, uint32_t index)
{
    const struct operation *operation = &state->values->operations[index];
    const struct memory_operand *memory = &operation->memory;
    struct operands *operands = &state->values->operands[index];
    struct value made = {.id = FIRST_RESULT_ID + 2 * index};
    *operands = (struct operands){
        .inputs = {held_in(state, operation->inputs[0]), held_in(state, operation->inputs[1])},
        .base = held_in(state, memory->base),
        .index = held_in(state, memory->index),
        .flags = operation->reads_flags ? state->held[REGISTER_FLAGS] : (struct value){0},
        .argument = state->held[state->semantics->java_arguments[0]],
    };
    operands->is_on_stack = operands->base.id == state->held[state->semantics->stack_pointer].id;
    bool has_slot = operands->is_on_stack && memory->index == NO_REGISTER && operation_accesses_memory(operation);
    int64_t offset = operands->base.offset + memory->displacement;
    struct value *slot = has_slot ? slot_at(state, offset) : NULL,
                 *second_slot = has_slot && memory->is_pair ? slot_at(state, offset + memory->size / 2) : NULL;
    operands->result = result_of(operation, operands, slot, made);
    if (slot && memory->writes)
        *slot = operands->result;
    if (second_slot && memory->writes)
        *second_slot = operands->inputs[1].id ? operands->inputs[1] : (struct value){.id = VALUE_CONSTANT};
    if (memory->step)
        state->held[memory->base] = plus(operands->base, memory->step);
    for (uint64_t left = operation->clobbers; left; left &= left - 1)
        state->held[__builtin_ctzll(left)] = second_slot ? *second_slot : values_second_result(index);
    if (operation->result != NO_REGISTER)
        state->held[operation->result] = operands->result;
    if (operation->sets_flags)
        state->held[REGISTER_FLAGS] = made;
}

/* Few locations differ between two paths, so they are compared in groups. */
static void merge_one(struct value *held, const struct value *from, uint32_t merged)
{
    for (uint32_t group = 0; group < LOCATION_COUNT; group += COMPARED_GROUP) {
        if (memcmp(held + group, from + group, COMPARED_GROUP * sizeof *held) == 0)
            continue;
        for (uint32_t location = group; location < group + COMPARED_GROUP; location++)
            if (!held[location].id)
                held[location] = from[location];
            else if (!values_equal(held[location], from[location]))
                held[location] = (struct value){.id = merged + location};
    }
}

/* Predecessors that have not been followed yet are left out, as is a value that only comes round unchanged. */
static void merge_predecessors(struct machine_state *state, uint32_t index)
{
    const struct values *values = state->values;
    const struct block *block = &values->graph->blocks.items[index];
    uint32_t merged = first_merge_id(values) + index * LOCATION_COUNT;
    bool has_any = !index || block->dominator == NO_INDEX;
    for (uint32_t location = 0; has_any && location < LOCATION_COUNT; location++)
        state->held[location] = (struct value){.id = (index ? merged : FIRST_ENTRY_ID) + location};
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        uint32_t predecessor = values->graph->predecessors[block->first_predecessor + i];
        const struct value *from = &values->exits[(size_t)predecessor * LOCATION_COUNT];
        if (!state->visits[predecessor].changed_at || !from->id)
            continue;
        if (has_any)
            merge_one(state->held, from, merged);
        else
            memcpy(state->held, from, sizeof state->held);
        has_any = true;
    }
    if (!has_any)
        memset(state->held, 0, sizeof state->held);
}

static bool is_up_to_date(const struct machine_state *state, uint32_t index)
{
    const struct flow_graph *graph = state->values->graph;
    const struct block *block = &graph->blocks.items[index];
    uint32_t followed_at = state->visits[index].followed_at;
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        if (state->visits[graph->predecessors[block->first_predecessor + i]].changed_at >= followed_at)
            return false;
    return followed_at;
}

/* Returns true if what some block ends with has changed, so that another pass is needed. */
static bool follow_all_blocks(struct machine_state *state)
{
    const struct flow_graph *graph = state->values->graph;
    bool changed = false;
    for (size_t rank = 0; rank < graph->blocks.count; rank++) {
        uint32_t index = graph->by_rank[rank];
        if (is_up_to_date(state, index))
            continue;
        state->visits[index].followed_at = ++state->visit_count;
        merge_predecessors(state, index);
        for (uint32_t i = graph->blocks.items[index].first; i < graph->blocks.items[index].end; i++)
            follow_instruction(state, i);
        struct value *exit = &state->values->exits[(size_t)index * LOCATION_COUNT];
        if (state->visits[index].changed_at && memcmp(exit, state->held, sizeof state->held) == 0)
            continue;
        memcpy(exit, state->held, sizeof state->held);
        state->visits[index].changed_at = state->visit_count;
        changed = true;
    }
    return changed;
}

bool values_find(struct values *values, const struct flow_graph *graph, const struct operation *operations,
                 const struct semantics *semantics)
{
    size_t count = graph->blocks.count ? vector_last(&graph->blocks)->end : 0;
    *values = (struct values){.graph = graph,
                              .operations = operations,
                              .operands = memory_zeroed(count, sizeof *values->operands),
                              .count = count};
    if (graph->blocks.count > BLOCK_LIMIT)
        return false;
    /* The first pass writes each block's part before anything reads it. */
    values->exits = memory_resize(NULL, graph->blocks.count * LOCATION_COUNT, sizeof *values->exits);
    AUTO_FREE struct block_visits *visits = memory_zeroed(graph->blocks.count, sizeof *visits);
    struct machine_state state = {
        .values = values, .semantics = semantics, .location_count = REGISTER_COUNT, .visits = visits};
    for (int pass = 0; pass < PASS_LIMIT; pass++)
        if (!follow_all_blocks(&state))
            return true;
    memset(values->operands, 0, count * sizeof *values->operands);
    return false;
}

static bool step_of_merge(const struct values *values, struct value value, uint32_t loop, int64_t *step)
{
    const struct block *header = &values->graph->blocks.items[values->graph->loops.items[loop].header];
    uint32_t found = 0;
    for (uint32_t i = 0; i < header->predecessor_count; i++) {
        uint32_t from = values->graph->predecessors[header->first_predecessor + i];
        struct value next = values_incoming(values, value, from);
        if (!flow_graph_loop_has(values->graph, loop, from))
            continue;
        if (next.id != value.id || (found++ && next.offset != *step))
            return false;
        *step = next.offset;
    }
    return found;
}

static bool step_within(const struct values *values, struct value value, uint32_t loop, int depth, int64_t *step)
{
    uint32_t definer = values_definer(values, (struct value){.id = value.id & ~1U}),
             block = values_merge_block(values, value);
    block = definer == NO_INDEX ? block : flow_graph_block_of(values->graph, definer);
    *step = 0;
    if (block == NO_INDEX || !flow_graph_loop_has(values->graph, loop, block))
        return true;
    if (definer == NO_INDEX)
        return block == values->graph->loops.items[loop].header && step_of_merge(values, value, loop, step);
    const struct operation *operation = &values->operations[definer];
    const struct operands *operands = &values->operands[definer];
    bool is_shift = operation->verb == VERB_SHIFT_LEFT && operation->constant < 8;
    int64_t more = 0;
    if (depth == STEP_DEPTH_LIMIT || !(is_shift || operation->verb == VERB_ADDRESS) ||
        !step_within(values, is_shift ? operands->inputs[0] : operands->base, loop, depth + 1, step) ||
        !step_within(values, operands->index, loop, depth + 1, &more))
        return false;
    *step = is_shift ? *step * (1 << (operation->constant & 7)) : *step + more * operation->memory.scale;
    return true;
}

bool values_step(const struct values *values, struct value value, uint32_t loop, int64_t *step)
{
    return step_within(values, value, loop, 0, step);
}

void values_free(struct values *values)
{
    free(values->operands);
    free(values->exits);
    *values = (struct values){0};
}
