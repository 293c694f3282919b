/* Translates AArch64's scalar floating point, in single and double precision. Half precision gives unknown results. */
#include "lookahead/aarch64/aarch64_groups.h"

#define VD ((uint8_t)BITS(4, 0))
#define VN ((uint8_t)BITS(9, 5))
#define VM ((uint8_t)BITS(20, 16))
#define SIZE (4U << BIT(22))
#define IS_HALF BIT(23)

static uint8_t number_in(struct translation *out, uint32_t word, uint8_t vector)
{
    return emit_lane_extract(out, NEW, vector, SIZE, 0);
}

static void give(struct translation *out, uint32_t word, unsigned size, struct addend number)
{
    emit_vector_result(out, size, VD, emit_broadcast(out, (struct lanes){.size = size, .lane = size}, number), false);
}

static struct addend sign_bit(uint32_t word)
{
    return of_constant(UINT64_C(1) << (8 * SIZE - 1));
}

/* Returns 2 to this power, as a float of the instruction's size. */
static struct addend power_of_two(uint32_t word, int power)
{
    return of_constant(BIT(22) ? (uint64_t)(1023 + power) << 52 : (uint64_t)(127 + power) << 23);
}

static void move_bits(struct translation *out, uint32_t word)
{
    struct lanes lanes = {.size = QUADWORD, .lane = BITS(23, 22) == 3 ? 2 : BIT(31) ? DOUBLEWORD : 4};
    unsigned offset = BIT(19) * DOUBLEWORD;
    if (!BIT(16))
        emit_lane_extract(out, register_to_write(VD), VN, lanes.lane, offset);
    else
        emit_vector_result(out, QUADWORD, VD,
                           emit_lane_insert(out, lanes, offset ? VD : VECTOR_ZERO, register_to_read(VN), offset),
                           false);
}

/* Without bit 21, the integer has a fraction of some bits. */
static void convert_integer(struct translation *out, uint32_t word)
{
    static const enum rounding roundings[] = {ROUND_TO_EVEN, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO};
    uint32_t opcode = BITS(18, 17);
    int fraction = BIT(21) ? 0 : 64 - (int)BITS(15, 10);
    if (opcode == 3 && BITS(20, 19) == 3) {
        emit_forget(out, register_to_write(VD), UINT64_MAX);
        emit_forget(out, SLOT_FLAGS, ALL_FLAGS);
    } else if (opcode == 3) {
        move_bits(out, word);
    } else if (opcode == 1 && IS_HALF) {
        aarch64_forget_vector(out, VD);
    } else if (opcode == 1) {
        uint8_t integer = aarch64_extended(out, register_to_read(VN), (BIT(16) ? 2 : 6) + BIT(31));
        uint8_t number = emit_calculation(out, BIT(16) ? CALC_FLOAT_OF_UNSIGNED : CALC_FLOAT_OF_SIGNED, SIZE, NEW,
                                          integer, of_constant(0));
        give(out, word, SIZE,
             of_slot(emit_calculation(out, CALC_FLOAT_MULTIPLY, SIZE, NEW, number, power_of_two(word, -fraction))));
    } else if (IS_HALF) {
        emit_forget(out, register_to_write(VD), UINT64_MAX);
    } else {
        uint8_t number = number_in(out, word, VN);
        enum rounding rounding = opcode == 2 ? ROUND_HALF_AWAY : roundings[BITS(20, 19)];
        if (fraction)
            number = emit_calculation(out, CALC_FLOAT_MULTIPLY, SIZE, NEW, number, power_of_two(word, fraction));
        if (rounding != ROUND_TO_ZERO)
            number = emit_calculation(out, CALC_FLOAT_ROUND, SIZE, NEW, number, of_constant(rounding));
        emit_calculation(
            out, CALC_FLOAT_TO_INTEGER, SIZE, register_to_write(VD), number,
            of_constant(INTEGER_SATURATES | (BIT(31) ? INTEGER_IS_LONG : 0U) | (BIT(16) ? INTEGER_IS_UNSIGNED : 0U)));
    }
}

static void with_one_source(struct translation *out, uint32_t word)
{
    static const enum rounding roundings[] = {ROUND_TO_EVEN,   ROUND_UP,      ROUND_DOWN,    ROUND_TO_ZERO,
                                              ROUND_HALF_AWAY, ROUND_TO_EVEN, ROUND_TO_EVEN, ROUND_TO_EVEN};
    uint32_t opcode = BITS(20, 15);
    uint8_t number = number_in(out, word, VN);
    if (opcode == 0)
        give(out, word, SIZE, of_slot(number));
    else if (opcode < 3)
        give(out, word, SIZE,
             of_slot(emit_calculation(out, opcode == 1 ? CALC_AND_NOT : CALC_XOR, SIZE, NEW, number, sign_bit(word))));
    else if (opcode == 3)
        give(out, word, SIZE, of_slot(emit_calculation(out, CALC_FLOAT_ROOT, SIZE, NEW, number, of_constant(0))));
    else if (opcode == 5 - BIT(22))
        give(out, word, 12 - SIZE,
             of_slot(emit_calculation(out, CALC_FLOAT_RESIZE, 12 - SIZE, NEW, number, of_constant(0))));
    else if (opcode / 8 == 1)
        give(out, word, SIZE,
             of_slot(emit_calculation(out, CALC_FLOAT_ROUND, SIZE, NEW, number, of_constant(roundings[opcode % 8]))));
    else
        aarch64_forget_vector(out, VD);
}

static void with_two_sources(struct translation *out, uint32_t word)
{
    static const enum calculation calculations[] = {CALC_FLOAT_MULTIPLY, CALC_FLOAT_DIVIDE,  CALC_FLOAT_ADD,
                                                    CALC_FLOAT_SUBTRACT, CALC_FLOAT_MAXIMUM, CALC_FLOAT_MINIMUM,
                                                    CALC_FLOAT_MAXIMUM,  CALC_FLOAT_MINIMUM};
    uint8_t a = number_in(out, word, VN);
    uint8_t result = emit_calculation(out, calculations[BITS(14, 12)], SIZE, NEW, a, of_slot(number_in(out, word, VM)));
    give(out, word, SIZE, of_slot(BIT(15) ? emit_binary(out, OP_XOR, SIZE, NEW, result, sign_bit(word)) : result));
}

static void compare(struct translation *out, uint32_t word, bool is_with_zero)
{
    uint64_t flags = flags_of_nzcv(8) << 8 * ORDER_LESS | flags_of_nzcv(6) << 8 * ORDER_EQUAL |
                     flags_of_nzcv(2) << 8 * ORDER_GREATER | flags_of_nzcv(3) << 8 * ORDER_NONE;
    uint8_t a = number_in(out, word, VN), b = is_with_zero ? SLOT_ZERO : number_in(out, word, VM);
    if (IS_HALF)
        emit_forget(out, SLOT_FLAGS, ALL_FLAGS);
    else
        emit_binary(out, OP_COMPARE_FLOATS, SIZE, SLOT_DISCARD, a, (struct addend){.slot = b, .constant = flags});
}

static void compute(struct translation *out, uint32_t word)
{
    if (BIT(24)) {
        emit(out, (struct micro_op){.kind = OP_VECTOR_FUSED,
                                    .size = (uint8_t)SIZE,
                                    .to = VD,
                                    .a = VN,
                                    .b = VM,
                                    .c = (uint8_t)BITS(14, 10),
                                    .mode = (uint8_t)SIZE,
                                    .constant =
                                        (BIT(21) ? NEGATES_ADDEND : 0U) | (BIT(21) != BIT(15) ? NEGATES_PRODUCT : 0U)});
    } else if (BITS(11, 10) == 3) {
        uint8_t passed = number_in(out, word, VN);
        give(out, word, SIZE,
             of_slot(
                 emit_select(out, flag_test_of(BITS(15, 12)), SIZE, NEW, passed, of_slot(number_in(out, word, VM)))));
    } else if (BITS(11, 10) == 2) {
        with_two_sources(out, word);
    } else if (BIT(12)) {
        give(out, word, SIZE, of_constant(aarch64_float_immediate(BITS(20, 13), SIZE)));
    } else {
        with_one_source(out, word);
    }
}

void aarch64_translate_float(struct translation *out, uint32_t word)
{
    if (!BIT(24) && (!BIT(21) || !BITS(15, 10))) {
        convert_integer(out, word);
    } else if (!BIT(24) && BITS(13, 10) == 8) {
        compare(out, word, BIT(3));
    } else if (!BIT(24) && BITS(11, 10) == 1) {
        uint8_t has_failed = aarch64_begin_conditional(out, word);
        compare(out, word, false);
        aarch64_end_conditional(out, word, has_failed);
    } else if (IS_HALF) {
        aarch64_forget_vector(out, VD);
    } else {
        compute(out, word);
    }
}
