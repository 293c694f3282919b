#include "lookahead/machine/vector_ops.h"

#include "lookahead/machine/calculation.h"
#include "lookahead/machine/float_math.h"
#include "lookahead/machine/string_search.h"

enum { BLOCK = 16, WORD = sizeof(uint64_t) };

/* A lane never crosses a word, and whole words are much faster to copy than a few bytes. */
static struct slot lane_at(const struct vector *vector, size_t offset, unsigned size)
{
    struct slot lane = {.origin = vector->origin};
    memcpy(&lane.value, vector->bytes + offset / WORD * WORD, WORD);
    memcpy(&lane.unknown, vector->unknown + offset / WORD * WORD, WORD);
    lane.value = lane.value >> offset % WORD * 8 & mask_of_size(size);
    lane.unknown = lane.unknown >> offset % WORD * 8 & mask_of_size(size);
    return lane;
}

static void put_bits(uint8_t *bytes, size_t offset, unsigned size, uint64_t bits)
{
    uint64_t word, mask = mask_of_size(size) << offset % WORD * 8;
    memcpy(&word, bytes + offset / WORD * WORD, WORD);
    word = (word & ~mask) | (bits << offset % WORD * 8 & mask);
    memcpy(bytes + offset / WORD * WORD, &word, WORD);
}

static void set_lane(struct vector *vector, size_t offset, unsigned size, struct slot lane)
{
    put_bits(vector->bytes, offset, size, lane.value);
    put_bits(vector->unknown, offset, size, lane.unknown);
    vector->origin = MAX(vector->origin, lane.origin);
}

void vector_op_commit(struct machine *machine, const struct micro_op *op, const struct vector *result)
{
    struct vector *to = &machine->vectors[op->to];
    if (!op->keeps_rest)
        *to = (struct vector){0};
    for (size_t at = 0; at < op->size; at += WORD)
        set_lane(to, at, (unsigned)MIN(op->size - at, WORD), lane_at(result, at, WORD));
    to->origin = result->origin;
}

static struct slot fused_lane(const struct machine *machine, const struct micro_op *op, size_t at)
{
    struct slot a = lane_at(&machine->vectors[op->a], at, op->mode),
                b = lane_at(&machine->vectors[op->b], at, op->mode);
    struct slot addend = lane_at(&machine->vectors[op->c], at, op->mode), result = {.origin = MAX(a.origin, b.origin)};
    if (a.unknown || b.unknown || addend.unknown || machine->slots[SLOT_FLOAT_MODE].unknown ||
        !float_multiply_add(op->mode, a.value, b.value, addend.value, (unsigned)op->constant, &result.value))
        result.unknown = UINT64_MAX;
    return result;
}

static struct slot looked_up_lane(const struct machine *machine, const struct micro_op *op, size_t at)
{
    const struct vector *table = &machine->vectors[op->a];
    struct slot index = lane_at(&machine->vectors[op->b], at, op->mode);
    if (index.unknown)
        return (struct slot){.unknown = UINT64_MAX};
    if (op->c == LOOK_UP_WRAPPING)
        return lane_at(table, index.value * op->mode % op->size, op->mode);
    if (index.value >= (op->c == LOOK_UP_IN_BLOCKS ? 0x80 : BLOCK))
        return slot_known(0);
    return lane_at(table, at / BLOCK * BLOCK + index.value % BLOCK, 1);
}

static struct slot lane_of_result(const struct machine *machine, const struct micro_op *op, size_t at)
{
    const struct vector *vectors = machine->vectors;
    switch (op->kind) {
    case OP_VECTOR_LANES:
        return calculate(machine, op->c, op->mode, lane_at(&vectors[op->a], at, op->mode),
                         lane_at(&vectors[op->b], at, op->mode));
    case OP_VECTOR_FUSED:
        return fused_lane(machine, op, at);
    case OP_VECTOR_LOOK_UP:
        return looked_up_lane(machine, op, at);
    case OP_VECTOR_BLEND: {
        const struct slot *mask = &machine->slots[op->c];
        int choice = mask->unknown >> at / op->mode & 1 ? -1 : (int)(mask->value >> at / op->mode & 1);
        return slot_chosen(choice, lane_at(&vectors[op->b], at, op->mode), lane_at(&vectors[op->a], at, op->mode));
    }
    default:
        return machine_second(machine, op);
    }
}

static void permute(const struct machine *machine, const struct micro_op *op, struct vector *result)
{
    const struct vector *sources[] = {&machine->vectors[op->a], &machine->vectors[op->b],
                                      &machine->vectors[VECTOR_ZERO]};
    for (size_t at = 0; at < op->size; at++) {
        const struct vector *source = sources[op->pattern[at] / VECTOR_SIZE];
        result->bytes[at] = source->bytes[op->pattern[at] % VECTOR_SIZE];
        result->unknown[at] = source->unknown[op->pattern[at] % VECTOR_SIZE];
    }
    result->origin = MAX(sources[0]->origin, sources[1]->origin);
}

static struct slot signs_of(const struct vector *vector, size_t size, size_t lane)
{
    struct slot signs = {.origin = vector->origin};
    for (size_t at = size; at; at -= lane) {
        signs.value = signs.value << 1 | vector->bytes[at - 1] >> 7;
        signs.unknown = signs.unknown << 1 | vector->unknown[at - 1] >> 7;
    }
    return signs;
}

void vector_op_run(struct machine *machine, const struct micro_op *op)
{
    struct vector result = {0};
    switch (op->kind) {
    case OP_VECTOR_EXTRACT:
        machine->slots[op->to] = lane_at(&machine->vectors[op->a], op->constant, op->mode);
        return;
    case OP_VECTOR_SIGNS:
        machine->slots[op->to] = signs_of(&machine->vectors[op->a], op->size, op->mode);
        return;
    case OP_VECTOR_FIND:
        string_search_run(machine, op);
        return;
    case OP_VECTOR_COPY:
        result = machine->vectors[op->a];
        break;
    case OP_VECTOR_FORGET:
        memset(result.unknown, 0xff, VECTOR_SIZE);
        break;
    case OP_VECTOR_PERMUTE:
        permute(machine, op, &result);
        break;
    case OP_VECTOR_INSERT:
        result = machine->vectors[op->a];
        set_lane(&result, op->constant, op->mode, machine->slots[op->b]);
        break;
    default:
        for (size_t at = 0; at < op->size; at += op->mode)
            set_lane(&result, at, op->mode, lane_of_result(machine, op, at));
    }
    vector_op_commit(machine, op, &result);
}
