/*
 * Translates the part of AArch64's Advanced SIMD that moves lanes, searches strings or counts. Only umov and smov write
 * anything but their vector, so every other instruction is safely left with an unknown result.
 */
#include "lookahead/aarch64/aarch64_groups.h"

#define VD ((uint8_t)BITS(4, 0))
#define VN ((uint8_t)BITS(9, 5))
#define VM ((uint8_t)BITS(20, 16))
#define IS_UNSIGNED BIT(29)
#define IS_SCALAR BIT(28)

/* A translator returns the vector that has its result, or this. */
enum { UNKNOWN_RESULT = NEW };

static struct lanes lanes_of(uint32_t word, unsigned lane)
{
    return (struct lanes){.size = IS_SCALAR ? lane : 8U << BIT(30), .lane = lane};
}

static struct lanes in_words(struct lanes lanes)
{
    return (struct lanes){.size = lanes.size, .lane = DOUBLEWORD};
}

/* Takes the lanes `first`, `first + step` and so on, of a followed by b. */
static uint8_t take_lanes(struct translation *out, struct lanes lanes, uint8_t a, uint8_t b, unsigned first,
                          unsigned step)
{
    uint8_t sources[QUADWORD] = {0};
    for (unsigned i = 0, count = lanes.size / lanes.lane; i < count; i++) {
        unsigned lane = first + i * step;
        sources[i] = (uint8_t)(lane < count ? lane : FROM_SECOND + lane - count);
    }
    return emit_permute(out, lanes, a, b, sources);
}

static uint8_t in_pairs(struct translation *out, enum calculation calculation, struct lanes lanes, uint8_t a, uint8_t b)
{
    uint8_t even = take_lanes(out, lanes, a, b, 0, 2);
    return emit_lanes(out, calculation, lanes, even, take_lanes(out, lanes, a, b, 1, 2));
}

static uint8_t choose_bits(struct translation *out, struct lanes lanes, uint8_t mask, uint8_t set, uint8_t unset)
{
    uint8_t chosen = emit_lanes(out, CALC_AND, lanes, set, mask);
    return emit_lanes(out, CALC_OR, lanes, chosen, emit_lanes(out, CALC_AND_NOT, lanes, unset, mask));
}

static uint8_t logic(struct translation *out, uint32_t word)
{
    struct lanes lanes = in_words(lanes_of(word, 1));
    switch (IS_UNSIGNED << 2 | BITS(23, 22)) {
    case 0:
    case 1:
        return emit_lanes(out, BIT(22) ? CALC_AND_NOT : CALC_AND, lanes, VN, VM);
    case 2:
    case 3:
        return emit_lanes(out, CALC_OR, lanes, VN, BIT(22) ? emit_inverted(out, lanes.size, VM) : VM);
    case 4:
        return VN == VM ? VECTOR_ZERO : emit_lanes(out, CALC_XOR, lanes, VN, VM);
    case 5:
        return choose_bits(out, lanes, VD, VN, VM);
    default:
        return choose_bits(out, lanes, VM, BIT(22) ? VD : VN, BIT(22) ? VN : VD);
    }
}

static uint8_t float_with_two(struct translation *out, uint32_t word)
{
    struct lanes lanes = lanes_of(word, 4U << BIT(22));
    switch (IS_UNSIGNED << 6 | BIT(23) << 5 | BITS(15, 11)) {
    case 0x19:
    case 0x39:
        return emit(out, (struct micro_op){.kind = OP_VECTOR_FUSED,
                                           .size = (uint8_t)lanes.size,
                                           .to = NEW,
                                           .a = VN,
                                           .b = VM,
                                           .c = VD,
                                           .mode = (uint8_t)lanes.lane,
                                           .constant = BIT(23) ? NEGATES_PRODUCT : 0});
    case 0x1a:
    case 0x3a:
        return emit_lanes(out, BIT(23) ? CALC_FLOAT_SUBTRACT : CALC_FLOAT_ADD, lanes, VN, VM);
    case 0x5b:
    case 0x5f:
        return emit_lanes(out, BIT(13) ? CALC_FLOAT_DIVIDE : CALC_FLOAT_MULTIPLY, lanes, VN, VM);
    case 0x7a:
        return emit_lanes(out, CALC_AND_NOT, lanes, emit_lanes(out, CALC_FLOAT_SUBTRACT, lanes, VN, VM),
                          emit_broadcast(out, lanes, of_constant(UINT64_C(1) << (8 * lanes.lane - 1))));
    default:
        return UNKNOWN_RESULT;
    }
}

static uint8_t with_two(struct translation *out, uint32_t word, struct lanes lanes)
{
    enum calculation greater = IS_UNSIGNED ? CALC_ABOVE : CALC_GREATER;
    enum calculation extreme = (IS_UNSIGNED ? CALC_UNSIGNED_MAXIMUM : CALC_MAXIMUM) - BIT(11);
    switch (BITS(15, 11)) {
    case 3:
        return logic(out, word);
    case 6:
        return emit_lanes(out, greater, lanes, VN, VM);
    case 7:
        return emit_inverted(out, lanes.size, emit_lanes(out, greater, lanes, VM, VN));
    case 12:
    case 13:
        return emit_lanes(out, extreme, lanes, VN, VM);
    case 16:
        return emit_lanes(out, IS_UNSIGNED ? CALC_SUBTRACT : CALC_ADD, lanes, VN, VM);
    case 17:
        return IS_UNSIGNED ? emit_lanes(out, CALC_EQUAL, lanes, VN, VM)
                           : emit_lanes(out, CALC_ABOVE, lanes, emit_lanes(out, CALC_AND, lanes, VN, VM), VECTOR_ZERO);
    case 18:
        return emit_lanes(out, IS_UNSIGNED ? CALC_SUBTRACT : CALC_ADD, lanes, VD,
                          emit_lanes(out, CALC_MULTIPLY, lanes, VN, VM));
    case 19:
        return IS_UNSIGNED ? UNKNOWN_RESULT : emit_lanes(out, CALC_MULTIPLY, lanes, VN, VM);
    case 20:
    case 21:
        return in_pairs(out, extreme, lanes, VN, VM);
    case 23:
        return in_pairs(out, CALC_ADD, lanes, VN, VM);
    default:
        return UNKNOWN_RESULT;
    }
}

/* Takes the low or the high half of each wide lane. The second form keeps the lower half of its destination. */
static uint8_t narrowed(struct translation *out, uint32_t word, unsigned lane, uint8_t wide, bool takes_high)
{
    uint8_t halves = take_lanes(out, (struct lanes){.size = QUADWORD, .lane = lane}, wide, wide, takes_high, 2);
    return BIT(30) ? emit_permute(out, (struct lanes){.size = QUADWORD, .lane = DOUBLEWORD}, VD, halves,
                                  (const uint8_t[]){0, FROM_SECOND})
                   : halves;
}

static uint8_t widened(struct translation *out, uint32_t word, unsigned lane, uint8_t narrow)
{
    return emit_widen(out, (struct lanes){.size = QUADWORD, .lane = 2 * lane}, narrow, lane,
                      BIT(30) * DOUBLEWORD / lane, !IS_UNSIGNED);
}

static uint8_t with_two_sizes(struct translation *out, uint32_t word, unsigned lane, unsigned *size)
{
    struct lanes wide = {.size = QUADWORD, .lane = 2 * lane};
    uint32_t opcode = BITS(15, 12);
    if (opcode == 4 && !IS_UNSIGNED)
        return narrowed(out, word, lane, emit_lanes(out, CALC_ADD, wide, VN, VM), true);
    *size = QUADWORD;
    uint8_t a = opcode % 2 ? VN : widened(out, word, lane, VN), b = widened(out, word, lane, VM);
    if (opcode < 4)
        return emit_lanes(out, opcode < 2 ? CALC_ADD : CALC_SUBTRACT, wide, a, b);
    if (opcode != 8 && opcode != 12)
        return UNKNOWN_RESULT;
    return emit_lanes(out, CALC_ADD, wide, opcode == 8 ? VD : VECTOR_ZERO, emit_lanes(out, CALC_MULTIPLY, wide, a, b));
}

static uint8_t float_with_one(struct translation *out, uint32_t word)
{
    struct lanes lanes = lanes_of(word, 4U << BIT(22));
    uint32_t opcode = BIT(23) << 5 | BITS(16, 12);
    if (opcode == 0x3b)
        return emit_lanes(out, CALC_FLOAT_TO_INTEGER, lanes, VN,
                          emit_broadcast(out, lanes,
                                         of_constant(INTEGER_SATURATES | BIT(22) * INTEGER_IS_LONG |
                                                     IS_UNSIGNED * INTEGER_IS_UNSIGNED)));
    if (opcode != 0x1d || !IS_SCALAR)
        return UNKNOWN_RESULT;
    uint8_t integer =
        aarch64_extended(out, emit_lane_extract(out, NEW, VN, lanes.lane, 0), (IS_UNSIGNED ? 2 : 6) + BIT(22));
    return emit_broadcast(out, lanes,
                          of_slot(emit_calculation(out, IS_UNSIGNED ? CALC_FLOAT_OF_UNSIGNED : CALC_FLOAT_OF_SIGNED,
                                                   lanes.lane, NEW, integer, of_constant(0))));
}

static uint8_t with_one(struct translation *out, uint32_t word, struct lanes lanes)
{
    uint8_t sources[QUADWORD] = {0};
    switch (IS_UNSIGNED << 5 | BITS(16, 12)) {
    case 0x00:
    case 0x20:
        for (unsigned i = 0; i < lanes.size / lanes.lane; i++)
            sources[i] = (uint8_t)(i ^ ((8U >> IS_UNSIGNED) - 1) / lanes.lane);
        return emit_permute(out, lanes, VN, VN, sources);
    case 0x05:
        return emit_lanes(out, CALC_COUNT_ONES, lanes, VN, VECTOR_ZERO);
    case 0x25:
        return BIT(22) ? UNKNOWN_RESULT : emit_inverted(out, lanes.size, VN);
    case 0x08:
        return emit_lanes(out, CALC_GREATER, lanes, VN, VECTOR_ZERO);
    case 0x28:
        return emit_inverted(out, lanes.size, emit_lanes(out, CALC_GREATER, lanes, VECTOR_ZERO, VN));
    case 0x09:
        return emit_lanes(out, CALC_EQUAL, lanes, VN, VECTOR_ZERO);
    case 0x29:
        return emit_inverted(out, lanes.size, emit_lanes(out, CALC_GREATER, lanes, VN, VECTOR_ZERO));
    case 0x0a:
        return emit_lanes(out, CALC_GREATER, lanes, VECTOR_ZERO, VN);
    case 0x2b:
        return emit_lanes(out, CALC_SUBTRACT, lanes, VECTOR_ZERO, VN);
    case 0x12:
        return IS_SCALAR ? UNKNOWN_RESULT : narrowed(out, word, lanes.lane, VN, false);
    default:
        return UNKNOWN_RESULT;
    }
}

static uint8_t across_lanes(struct translation *out, uint32_t word, struct lanes lanes, unsigned *size)
{
    uint32_t opcode = BITS(16, 12);
    bool is_long = opcode == 3;
    if ((!is_long && opcode != 10 && opcode < 26) || opcode > 27 || (is_long && lanes.lane == DOUBLEWORD))
        return UNKNOWN_RESULT;
    enum calculation calculation =
        opcode % 2 ? CALC_ADD : (IS_UNSIGNED ? CALC_UNSIGNED_MAXIMUM : CALC_MAXIMUM) - BIT(16);
    *size = lanes.lane << is_long;
    uint8_t sum = SLOT_ZERO;
    for (unsigned offset = 0; offset < (IS_SCALAR ? QUADWORD : lanes.size); offset += lanes.lane) {
        uint8_t lane = emit_lane_extract(out, NEW, VN, lanes.lane, offset);
        lane = is_long && !IS_UNSIGNED ? emit_sign_extend(out, *size, NEW, lane, 8 * lanes.lane) : lane;
        sum = offset ? emit_calculation(out, calculation, *size, NEW, sum, of_slot(lane)) : lane;
    }
    return emit_broadcast(out, (struct lanes){.size = *size, .lane = *size}, of_slot(sum));
}

static uint64_t vector_immediate(uint32_t word)
{
    uint64_t bits = BITS(18, 16) << 5 | BITS(9, 5), bytes = 0;
    uint32_t mode = BITS(15, 12);
    if (mode < 8)
        return (bits << 8 * (mode / 2)) * 0x100000001U;
    if (mode < 12)
        return (bits << 8 * (mode / 2 % 2)) * 0x1000100010001U;
    if (mode < 14)
        return (mode == 12 ? bits << 8 | 0xff : bits << 16 | 0xffff) * 0x100000001U;
    if (mode == 15)
        return BIT(29) ? aarch64_float_immediate(bits, DOUBLEWORD) : aarch64_float_immediate(bits, 4) * 0x100000001U;
    for (unsigned i = 0; i < 8; i++)
        bytes |= (BIT(29) ? (bits >> i & 1) * 0xff : bits) << 8 * i;
    return bytes;
}

static uint8_t with_immediate(struct translation *out, uint32_t word)
{
    struct lanes lanes = in_words(lanes_of(word, 1));
    uint64_t value = vector_immediate(word);
    if (BIT(11))
        return UNKNOWN_RESULT;
    if (BIT(12) && BITS(15, 12) < 12)
        return emit_lanes(out, BIT(29) ? CALC_AND_NOT : CALC_OR, lanes, VD,
                          emit_broadcast(out, lanes, of_constant(value)));
    return emit_broadcast(out, lanes, of_constant(BIT(29) && BITS(15, 12) < 14 ? ~value : value));
}

static uint8_t shift(struct translation *out, uint32_t word, unsigned *size)
{
    unsigned lane = 1U << (31 - __builtin_clz(BITS(22, 19))), left = BITS(22, 16) - 8 * lane, right = 8 * lane - left;
    struct lanes lanes = lanes_of(word, lane), wide = {.size = QUADWORD, .lane = MIN(2 * lane, DOUBLEWORD)};
    uint32_t opcode = BITS(15, 11);
    *size = lanes.size;
    if (opcode == 0 || opcode == 2) {
        uint8_t shifted = emit_lanes(out, IS_UNSIGNED ? CALC_SHIFT_RIGHT : CALC_SHIFT_ARITHMETIC, lanes, VN,
                                     emit_broadcast(out, lanes, of_constant(right)));
        return opcode ? emit_lanes(out, CALC_ADD, lanes, shifted, VD) : shifted;
    }
    if (opcode == 10 && !IS_UNSIGNED)
        return emit_lanes(out, CALC_SHIFT_LEFT, lanes, VN, emit_broadcast(out, lanes, of_constant(left)));
    if (IS_SCALAR || lane == DOUBLEWORD)
        return UNKNOWN_RESULT;
    if (opcode == 16 && !IS_UNSIGNED)
        return narrowed(out, word, lane,
                        emit_lanes(out, CALC_SHIFT_RIGHT, wide, VN, emit_broadcast(out, wide, of_constant(right))),
                        false);
    *size = QUADWORD;
    uint8_t count = emit_broadcast(out, wide, of_constant(left));
    return opcode == 20 ? emit_lanes(out, CALC_SHIFT_LEFT, wide, widened(out, word, lane, VN), count) : UNKNOWN_RESULT;
}

static uint8_t permute(struct translation *out, uint32_t word, struct lanes lanes)
{
    enum { UNZIP = 1, TRANSPOSE };
    uint8_t sources[QUADWORD] = {0};
    unsigned count = lanes.size / lanes.lane;
    if (BITS(13, 12) == UNZIP)
        return take_lanes(out, lanes, VN, VM, BIT(14), 2);
    for (unsigned i = 0; i < count; i++)
        sources[i] = (uint8_t)(i % 2 * FROM_SECOND +
                               (BITS(13, 12) == TRANSPOSE ? i / 2 * 2 + BIT(14) : i / 2 + BIT(14) * count / 2));
    return emit_permute(out, lanes, VN, VM, sources);
}

static uint8_t rearrange(struct translation *out, uint32_t word, struct lanes lanes)
{
    if (IS_SCALAR || (BITS(23, 22) && (BIT(29) || !BIT(11))))
        return UNKNOWN_RESULT;
    if (BIT(29))
        return take_lanes(out, lanes, VN, VM, BITS(14, 11) % lanes.size, 1);
    if (BIT(11))
        return permute(out, word, lanes);
    if (BITS(14, 12))
        return UNKNOWN_RESULT;
    return emit(out, (struct micro_op){.kind = OP_VECTOR_LOOK_UP,
                                       .size = (uint8_t)lanes.size,
                                       .to = NEW,
                                       .a = VN,
                                       .b = VM,
                                       .c = LOOK_UP_OR_ZERO,
                                       .mode = 1});
}

static void copy_lane(struct translation *out, uint32_t word)
{
    enum { FROM_LANE, FROM_REGISTER, INSERT_REGISTER = 3, TO_SIGNED = 5, TO_UNSIGNED = 7 };
    unsigned lane = 1U << __builtin_ctz(BITS(20, 16) | DOUBLEWORD), offset = BITS(20, 17) / lane * lane,
             opcode = BITS(14, 11);
    struct lanes whole = {.size = QUADWORD, .lane = lane};
    bool is_from_register = !BIT(29) && (opcode == FROM_REGISTER || opcode == INSERT_REGISTER);
    uint8_t value = is_from_register ? register_to_read(VN)
                                     : emit_lane_extract(out, NEW, VN, lane, BIT(29) ? opcode / lane * lane : offset);
    if (BIT(29) || opcode == INSERT_REGISTER)
        emit_vector_result(out, QUADWORD, VD, emit_lane_insert(out, whole, VD, value, offset), false);
    else if (opcode == TO_SIGNED)
        emit_sign_extend(out, 4U << BIT(30), register_to_write(VD), value, 8 * lane);
    else if (opcode == TO_UNSIGNED)
        emit_copy(out, DOUBLEWORD, register_to_write(VD), of_slot(value));
    else
        emit_vector_result(out, lanes_of(word, lane).size, VD,
                           emit_broadcast(out, lanes_of(word, lane), of_slot(value)), false);
}

static uint8_t result_of(struct translation *out, uint32_t word, unsigned *size)
{
    struct lanes lanes = lanes_of(word, 1U << BITS(23, 22));
    bool is_float = BIT(21) && (BIT(10) ? BITS(15, 14) == 3 : BITS(11, 10) == 2 && BITS(20, 15) == 3);
    *size = is_float ? lanes_of(word, 4U << BIT(22)).size : lanes.size;
    if (BIT(31) || (BIT(24) && (!BIT(10) || BIT(23))))
        return UNKNOWN_RESULT;
    if (BIT(24))
        return BITS(22, 19) ? shift(out, word, size) : IS_SCALAR ? UNKNOWN_RESULT : with_immediate(out, word);
    if (!BIT(21))
        return BIT(15) || BIT(10) ? UNKNOWN_RESULT : rearrange(out, word, lanes);
    if (is_float)
        return (BIT(10) ? float_with_two : float_with_one)(out, word);
    if (IS_SCALAR && lanes.lane != DOUBLEWORD)
        return UNKNOWN_RESULT;
    if (BIT(10))
        return with_two(out, word, lanes);
    if (!BIT(11))
        return lanes.lane == DOUBLEWORD ? UNKNOWN_RESULT : with_two_sizes(out, word, lanes.lane, size);
    return !BITS(20, 17)       ? with_one(out, word, lanes)
           : BITS(20, 17) == 8 ? across_lanes(out, word, lanes, size)
                               : UNKNOWN_RESULT;
}

void aarch64_translate_vector(struct translation *out, uint32_t word)
{
    if ((word & 0x8fe08400) == 0x0e000400) {
        copy_lane(out, word);
        return;
    }
    unsigned size;
    uint8_t result = result_of(out, word, &size);
    if (result == UNKNOWN_RESULT)
        aarch64_forget_vector(out, VD);
    else
        emit_vector_result(out, size, VD, result, false);
}
