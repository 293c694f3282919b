#include "lookahead/machine/translation.h"

static bool gives_vector(enum micro_kind kind)
{
    return kind == OP_LOAD_VECTOR || (kind >= OP_VECTOR_COPY && kind <= OP_VECTOR_INSERT);
}

uint8_t emit(struct translation *translation, struct micro_op op)
{
    if (op.to == NEW && gives_vector(op.kind))
        op.to = (uint8_t)(VECTOR_TEMPORARIES + translation->vector_temporaries++ % (VECTOR_ZERO - VECTOR_TEMPORARIES));
    else if (op.to == NEW)
        op.to = (uint8_t)(SLOT_TEMPORARIES + translation->temporaries++ % (SLOT_COUNT - SLOT_TEMPORARIES));
    op.site = translation->site;
    vector_push(translation->ops, op);
    return op.to;
}

static uint8_t emit_with_addend(struct translation *translation, struct micro_op op, unsigned size, struct addend b)
{
    op.size = (uint8_t)size;
    op.b = b.slot;
    op.constant = b.constant;
    return emit(translation, op);
}

uint8_t emit_binary(struct translation *translation, enum micro_kind kind, unsigned size, uint8_t to, uint8_t a,
                    struct addend b)
{
    return emit_with_addend(translation, (struct micro_op){.kind = (uint8_t)kind, .to = to, .a = a}, size, b);
}

uint8_t emit_copy(struct translation *translation, unsigned size, uint8_t to, struct addend from)
{
    return emit_binary(translation, OP_COPY, size, to, SLOT_ZERO, from);
}

uint8_t emit_calculation(struct translation *translation, enum calculation calculation, unsigned size, uint8_t to,
                         uint8_t a, struct addend b)
{
    return emit_with_addend(
        translation, (struct micro_op){.kind = OP_CALCULATE, .to = to, .a = a, .mode = (uint8_t)calculation}, size, b);
}

uint8_t emit_shift(struct translation *translation, enum shift shift, unsigned size, uint8_t to, uint8_t a,
                   struct addend count)
{
    return emit_with_addend(translation, (struct micro_op){.kind = OP_SHIFT, .to = to, .a = a, .mode = (uint8_t)shift},
                            size, count);
}

uint8_t emit_select(struct translation *translation, unsigned test, unsigned size, uint8_t to, uint8_t passed,
                    struct addend failed)
{
    return emit_with_addend(
        translation, (struct micro_op){.kind = OP_SELECT, .to = to, .a = passed, .c = (uint8_t)test}, size, failed);
}

uint8_t emit_extract(struct translation *translation, uint8_t to, uint8_t from, unsigned low, unsigned bits)
{
    return emit(translation,
                (struct micro_op){
                    .kind = OP_EXTRACT, .to = to, .a = from, .c = (uint8_t)low, .constant = UINT64_MAX >> (64 - bits)});
}

uint8_t emit_insert(struct translation *translation, unsigned size, uint8_t into, uint8_t field, unsigned low,
                    unsigned bits)
{
    return emit_with_addend(translation, (struct micro_op){.kind = OP_INSERT, .to = into, .a = into, .c = (uint8_t)low},
                            size, (struct addend){.slot = field, .constant = UINT64_MAX >> (64 - bits) << low});
}

uint8_t emit_sign_extend(struct translation *translation, unsigned size, uint8_t to, uint8_t from, unsigned bits)
{
    return emit(
        translation,
        (struct micro_op){.kind = OP_SIGN_EXTEND, .size = (uint8_t)size, .to = to, .a = from, .c = (uint8_t)bits});
}

uint8_t emit_forget(struct translation *translation, uint8_t slot, uint64_t bits)
{
    return emit(translation, (struct micro_op){.kind = OP_FORGET, .to = slot, .constant = bits});
}

void emit_flag(struct translation *translation, enum flag flag, uint8_t from)
{
    emit_insert(translation, 1, SLOT_FLAGS, from, (unsigned)__builtin_ctz(flag), 1);
}

uint8_t emit_access(struct translation *translation, enum micro_kind kind, unsigned size, uint8_t value,
                    struct address_parts address, unsigned mode)
{
    translation->loads |= kind == OP_LOAD || kind == OP_LOAD_VECTOR;
    translation->stores |= kind == OP_STORE || kind == OP_STORE_VECTOR;
    return emit_with_addend(
        translation,
        (struct micro_op){
            .kind = (uint8_t)kind, .to = value, .a = address.base, .c = address.shift, .mode = (uint8_t)mode},
        size, (struct addend){.slot = address.index, .constant = address.displacement});
}

void emit_jump(struct translation *translation, enum flow flow, struct addend target)
{
    translation->flow = (uint8_t)flow;
    emit_with_addend(translation, (struct micro_op){.kind = OP_JUMP}, sizeof(uint64_t), target);
}

void emit_stop(struct translation *translation, enum walk_stop stop)
{
    translation->flow = FLOW_STOP;
    emit(translation, (struct micro_op){.kind = OP_STOP, .mode = (uint8_t)stop});
}

static uint8_t emit_shaped(struct translation *translation, struct micro_op op, struct lanes lanes)
{
    op.to = NEW;
    op.size = (uint8_t)lanes.size;
    op.mode = (uint8_t)lanes.lane;
    return emit(translation, op);
}

uint8_t emit_lanes(struct translation *translation, enum calculation calculation, struct lanes lanes, uint8_t a,
                   uint8_t b)
{
    return emit_shaped(translation,
                       (struct micro_op){.kind = OP_VECTOR_LANES, .a = a, .b = b, .c = (uint8_t)calculation}, lanes);
}

uint8_t emit_broadcast(struct translation *translation, struct lanes lanes, struct addend value)
{
    return emit_shaped(translation,
                       (struct micro_op){.kind = OP_VECTOR_BROADCAST, .b = value.slot, .constant = value.constant},
                       lanes);
}

uint8_t emit_inverted(struct translation *translation, unsigned size, uint8_t vector)
{
    struct lanes words = {.size = size, .lane = MIN(size, sizeof(uint64_t))};
    return emit_lanes(translation, CALC_XOR, words, vector,
                      emit_broadcast(translation, words, of_constant(UINT64_MAX)));
}

uint8_t emit_lane_extract(struct translation *translation, uint8_t to, uint8_t vector, unsigned lane, unsigned offset)
{
    return emit(
        translation,
        (struct micro_op){.kind = OP_VECTOR_EXTRACT, .to = to, .a = vector, .mode = (uint8_t)lane, .constant = offset});
}

uint8_t emit_lane_insert(struct translation *translation, struct lanes lanes, uint8_t vector, uint8_t slot,
                         unsigned offset)
{
    return emit_shaped(translation,
                       (struct micro_op){.kind = OP_VECTOR_INSERT, .a = vector, .b = slot, .constant = offset}, lanes);
}

uint8_t emit_permute(struct translation *translation, struct lanes lanes, uint8_t a, uint8_t b, const uint8_t *sources)
{
    uint8_t *pattern = arena_zeroed(translation->arena, lanes.size, 1);
    for (unsigned at = 0; at < lanes.size; at++) {
        unsigned source = sources[at / lanes.lane];
        pattern[at] =
            (uint8_t)(source / VECTOR_SIZE * VECTOR_SIZE + source * lanes.lane % VECTOR_SIZE + at % lanes.lane);
    }
    return emit_shaped(translation, (struct micro_op){.kind = OP_VECTOR_PERMUTE, .a = a, .b = b, .pattern = pattern},
                       lanes);
}

/* A signed lane is put at the top of its wide one, and then shifted down. */
uint8_t emit_widen(struct translation *translation, struct lanes lanes, uint8_t vector, unsigned narrow, unsigned first,
                   bool is_signed)
{
    uint8_t sources[VECTOR_SIZE] = {0};
    unsigned parts = lanes.lane / narrow;
    for (unsigned i = 0; i < lanes.size / narrow; i++)
        sources[i] = (uint8_t)(i % parts == (is_signed ? parts - 1 : 0) ? first + i / parts : FROM_ZERO);
    uint8_t spread =
        emit_permute(translation, (struct lanes){.size = lanes.size, .lane = narrow}, vector, vector, sources);
    if (!is_signed)
        return spread;
    return emit_lanes(translation, CALC_SHIFT_ARITHMETIC, lanes, spread,
                      emit_broadcast(translation, lanes, of_constant(8 * (lanes.lane - narrow))));
}

void emit_vector_result(struct translation *translation, unsigned size, uint8_t to, uint8_t result, bool keeps_rest)
{
    struct micro_op *last = translation->ops->count ? vector_last(translation->ops) : NULL;
    if (result < VECTOR_TEMPORARIES || !last || !gives_vector(last->kind) || last->to != result || last->size != size) {
        emit(translation, (struct micro_op){.kind = OP_VECTOR_COPY, .size = (uint8_t)size, .a = result});
        last = vector_last(translation->ops);
    }
    last->to = to;
    last->keeps_rest = keeps_rest;
}
