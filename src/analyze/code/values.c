#include "analyze/code/values.h"

/* A place is a register or a stack slot. Ids go: entry values, two for each instruction, merges by block and place. */
enum {
    PLACE_COUNT = 128,
    FIRST_ENTRY_ID = VALUE_CONSTANT + 1,
    FIRST_MADE_ID = FIRST_ENTRY_ID + PLACE_COUNT,
    BLOCK_LIMIT = 30000,
    PASS_LIMIT = 24,
    STEP_DEPTH_LIMIT = 4,
};

struct tracer {
    struct values *values;
    const struct semantics *semantics;
    struct value now[PLACE_COUNT];
    int64_t slot_offsets[PLACE_COUNT];
    size_t place_count;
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
    return FIRST_MADE_ID + 2 * (uint32_t)values->count;
}

uint32_t values_definer(const struct values *values, struct value value)
{
    uint32_t number = value.id - FIRST_MADE_ID;
    return number < 2 * values->count && number % 2 == 0 ? number / 2 : NO_INDEX;
}

uint32_t values_merge_block(const struct values *values, struct value value)
{
    return value.id >= first_merge_id(values) ? (value.id - first_merge_id(values)) / PLACE_COUNT : NO_INDEX;
}

struct value values_merged(const struct values *values, uint32_t block, struct value a, struct value b)
{
    const struct block *joined = &values->graph->blocks.items[block];
    const uint32_t *ways = &values->graph->predecessors[joined->first_predecessor];
    for (uint32_t place = 0; joined->predecessor_count == 2 && place < PLACE_COUNT; place++) {
        struct value first = values->exits[(size_t)ways[0] * PLACE_COUNT + place],
                     second = values->exits[(size_t)ways[1] * PLACE_COUNT + place];
        if ((values_equal(first, a) && values_equal(second, b)) || (values_equal(first, b) && values_equal(second, a)))
            return (struct value){.id = first_merge_id(values) + block * PLACE_COUNT + place};
    }
    return (struct value){0};
}

static struct value plus(struct value value, int64_t amount)
{
    return (struct value){.id = value.id, .offset = (int32_t)((uint32_t)value.offset + (uint32_t)amount)};
}

static struct value held_in(const struct tracer *tracer, uint8_t reg)
{
    return reg == NO_REGISTER ? (struct value){0} : tracer->now[reg];
}

/* NULL once there are too many. */
static struct value *slot_at(struct tracer *tracer, int64_t offset)
{
    size_t place = REGISTER_COUNT;
    while (place < tracer->place_count && tracer->slot_offsets[place] != offset)
        place++;
    if (place == PLACE_COUNT)
        return NULL;
    tracer->slot_offsets[place] = offset;
    tracer->place_count = MAX(tracer->place_count, place + 1);
    return &tracer->now[place];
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

static void trace_instruction(struct tracer *tracer, uint32_t index)
{
    const struct operation *operation = &tracer->values->operations[index];
    const struct memory_operand *memory = &operation->memory;
    struct operands *operands = &tracer->values->operands[index];
    struct value made = {.id = FIRST_MADE_ID + 2 * index};
    *operands = (struct operands){
        .inputs = {held_in(tracer, operation->inputs[0]), held_in(tracer, operation->inputs[1])},
        .base = held_in(tracer, memory->base),
        .index = held_in(tracer, memory->index),
        .flags = operation->reads_flags ? tracer->now[REGISTER_FLAGS] : (struct value){0},
        .argument = tracer->now[tracer->semantics->java_arguments[0]],
    };
    operands->is_on_stack = operands->base.id == tracer->now[tracer->semantics->stack_pointer].id;
    bool has_slot = operands->is_on_stack && memory->index == NO_REGISTER && operation_accesses_memory(operation);
    struct value *slot = has_slot ? slot_at(tracer, operands->base.offset + memory->displacement) : NULL;
    operands->result = result_of(operation, operands, slot, made);
    if (slot && memory->writes)
        *slot = operands->result;
    if (memory->step)
        tracer->now[memory->base] = plus(operands->base, memory->step);
    for (uint64_t left = operation->clobbers; left; left &= left - 1)
        tracer->now[__builtin_ctzll(left)] = (struct value){.id = made.id + 1};
    if (operation->result != NO_REGISTER)
        tracer->now[operation->result] = operands->result;
    if (operation->sets_flags)
        tracer->now[REGISTER_FLAGS] = made;
}

/* Predecessors that have not been traced yet are left out, as is a value that only comes round unchanged. */
static void merge_predecessors(struct tracer *tracer, uint32_t index)
{
    const struct values *values = tracer->values;
    const struct block *block = &values->graph->blocks.items[index];
    uint32_t merged = first_merge_id(values) + index * PLACE_COUNT;
    for (uint32_t place = 0; place < PLACE_COUNT; place++)
        tracer->now[place].id = !index                         ? FIRST_ENTRY_ID + place
                                : block->dominator == NO_INDEX ? merged + place
                                                               : VALUE_NONE;
    for (uint32_t place = 0; place < PLACE_COUNT; place++)
        tracer->now[place].offset = 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        const struct value *from =
            &values->exits[(size_t)values->graph->predecessors[block->first_predecessor + i] * PLACE_COUNT];
        for (uint32_t place = 0; from->id && place < PLACE_COUNT; place++) {
            struct value own = {.id = merged + place}, *now = &tracer->now[place];
            if (!now->id)
                *now = from[place];
            else if (!values_equal(*now, from[place]))
                *now = own;
        }
    }
}

static bool trace_once(struct tracer *tracer)
{
    const struct flow_graph *graph = tracer->values->graph;
    bool changed = false;
    for (size_t rank = 0; rank < graph->blocks.count; rank++) {
        uint32_t index = graph->by_rank[rank];
        merge_predecessors(tracer, index);
        for (uint32_t i = graph->blocks.items[index].first; i < graph->blocks.items[index].end; i++)
            trace_instruction(tracer, i);
        struct value *exit = &tracer->values->exits[(size_t)index * PLACE_COUNT];
        changed |= memcmp(exit, tracer->now, sizeof tracer->now) != 0;
        memcpy(exit, tracer->now, sizeof tracer->now);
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
    values->exits = memory_zeroed(graph->blocks.count * PLACE_COUNT, sizeof *values->exits);
    struct tracer tracer = {.values = values, .semantics = semantics, .place_count = REGISTER_COUNT};
    for (int pass = 0; pass < PASS_LIMIT; pass++)
        if (!trace_once(&tracer))
            return true;
    memset(values->operands, 0, count * sizeof *values->operands);
    return false;
}

static bool step_of_merge(const struct values *values, struct value value, uint32_t loop, int64_t *step)
{
    const struct block *header = &values->graph->blocks.items[values->graph->loops.items[loop].header];
    uint32_t place = (value.id - first_merge_id(values)) % PLACE_COUNT, found = 0;
    for (uint32_t i = 0; i < header->predecessor_count; i++) {
        uint32_t from = values->graph->predecessors[header->first_predecessor + i];
        struct value next = values->exits[(size_t)from * PLACE_COUNT + place];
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
