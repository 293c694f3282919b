/* Translates AArch64's two groups of data processing: with an immediate, and on registers. */
#include "lookahead/aarch64/aarch64_groups.h"

#define SIZE (BIT(31) ? 8U : 4U)
#define RD register_to_write(BITS(4, 0))
#define RN register_to_read(BITS(9, 5))
#define RM register_to_read(BITS(20, 16))

static void flip_carry(struct translation *out)
{
    emit_binary(out, OP_XOR, 1, SLOT_FLAGS, SLOT_FLAGS, of_constant(FLAG_CARRY));
}

static void add_or_subtract(struct translation *out, uint32_t word, uint8_t to, uint8_t a, struct addend b)
{
    static const enum micro_kind kinds[] = {OP_ADD, OP_ADD_FLAGS, OP_SUBTRACT, OP_SUBTRACT_FLAGS};
    emit_binary(out, kinds[BITS(30, 29)], SIZE, to, a, b);
    if (kinds[BITS(30, 29)] == OP_ADD_FLAGS)
        flip_carry(out);
}

static void logic(struct translation *out, uint32_t word, uint8_t to, struct addend b)
{
    static const enum micro_kind kinds[] = {OP_AND, OP_OR, OP_XOR, OP_AND_FLAGS};
    emit_binary(out, kinds[BITS(30, 29)], SIZE, to, RN, b);
    if (kinds[BITS(30, 29)] == OP_AND_FLAGS)
        flip_carry(out);
}

/* The immediate is a run of ones, rotated within an element, which is repeated. */
static uint64_t logical_immediate(uint32_t word)
{
    unsigned element = 1U << (31 - __builtin_clz((BIT(22) << 6 | (~BITS(15, 10) & 63)) | 2));
    unsigned rotation = BITS(21, 16) % element;
    uint64_t bits = UINT64_MAX >> (63 - BITS(15, 10) % element);
    for (; element < 64; element *= 2)
        bits |= bits << element;
    return bits >> rotation | bits << (-rotation & 63);
}

static void move_wide(struct translation *out, uint32_t word)
{
    unsigned position = 16 * BITS(22, 21);
    uint64_t value = (uint64_t)BITS(20, 5) << position;
    if (BITS(30, 29) == 3)
        emit_insert(out, SIZE, RD, emit_copy(out, SIZE, NEW, of_constant(BITS(20, 5))), position, 16);
    else
        emit_copy(out, SIZE, RD, of_constant(BIT(30) ? value : ~value));
}

/* The field is moved down to bit 0 if its top is at least the rotation, and else up from there. */
static void move_field(struct translation *out, uint32_t word)
{
    unsigned width = 8 * SIZE, rotation = BITS(21, 16) % width, top = BITS(15, 10) % width;
    unsigned from = top >= rotation ? rotation : 0, to = top >= rotation ? 0 : width - rotation, bits = top - from + 1;
    bool is_all = BITS(30, 29) == 2 && !to;
    uint8_t field = emit_extract(out, is_all ? RD : NEW, RN, from, bits);
    if (BITS(30, 29) == 0)
        field = emit_sign_extend(out, SIZE, NEW, field, bits);
    if (BITS(30, 29) == 1)
        emit_insert(out, SIZE, RD, field, to, bits);
    else if (!is_all)
        emit_shift(out, SHIFT_LEFT, SIZE, RD, field, of_constant(to));
}

void aarch64_translate_immediate(struct translation *out, uint32_t word)
{
    uint8_t to = BIT(29) ? RD : register_or_stack(BITS(4, 0));
    uint64_t address = 0;
    switch (BITS(25, 23)) {
    case 0:
    case 1:
        aarch64_relative_address(word, out->site->address, &address);
        emit_copy(out, DOUBLEWORD, RD, of_constant(address));
        break;
    case 2:
        add_or_subtract(out, word, to, register_or_stack(BITS(9, 5)),
                        of_constant((uint64_t)BITS(21, 10) << 12 * BIT(22)));
        if (to <= X30 && BITS(9, 5) != 31 && BITS(21, 10))
            emit_binary(out, OP_TELL_COUNTER, SIZE, SLOT_DISCARD, to, of_slot(STACK_POINTER));
        break;
    case 4:
        logic(out, word, BITS(30, 29) == 3 ? RD : register_or_stack(BITS(4, 0)), of_constant(logical_immediate(word)));
        break;
    case 5:
        move_wide(out, word);
        break;
    case 6:
        move_field(out, word);
        break;
    case 7: {
        uint8_t high = emit_calculation(out, CALC_SHIFT_LEFT, SIZE, NEW, RN, of_constant(8 * SIZE - BITS(15, 10)));
        emit_binary(out, OP_OR, SIZE, RD, high,
                    of_slot(emit_shift(out, SHIFT_RIGHT, SIZE, NEW, RM, of_constant(BITS(15, 10)))));
        break;
    }
    default:
        emit_forget(out, BIT(22) ? RD : to, UINT64_MAX);
    }
}

static uint8_t shifted_register(struct translation *out, uint32_t word)
{
    return BITS(15, 10) ? emit_shift(out, BITS(23, 22), SIZE, NEW, RM, of_constant(BITS(15, 10))) : RM;
}

static void add_with_carry(struct translation *out, uint32_t word)
{
    uint8_t before = emit_copy(out, 1, NEW, of_slot(SLOT_FLAGS));
    if (!BIT(30))
        flip_carry(out);
    emit(out, (struct micro_op){.kind = BIT(30) ? OP_SUBTRACT_FLAGS : OP_ADD_FLAGS,
                                .size = (uint8_t)SIZE,
                                .to = RD,
                                .a = RN,
                                .b = RM,
                                .mode = CARRY_ADDED});
    if (!BIT(29))
        emit_copy(out, 1, SLOT_FLAGS, of_slot(before));
    else if (!BIT(30))
        flip_carry(out);
}

static void select_register(struct translation *out, uint32_t word)
{
    uint8_t other = BIT(30) ? emit_binary(out, OP_XOR, SIZE, NEW, RM, of_constant(UINT64_MAX)) : RM;
    other = BIT(10) ? emit_binary(out, OP_ADD, SIZE, NEW, other, of_constant(1)) : other;
    emit_select(out, flag_test_of(BITS(15, 12)), SIZE, RD, RN, of_slot(other));
}

static void swap_bytes_of_halfwords(struct translation *out, uint32_t word)
{
    struct addend even_bytes = of_constant(0x00ff00ff00ff00ffU);
    uint8_t up =
        emit_shift(out, SHIFT_LEFT, SIZE, NEW, emit_binary(out, OP_AND, SIZE, NEW, RN, even_bytes), of_constant(8));
    uint8_t down =
        emit_binary(out, OP_AND, SIZE, NEW, emit_shift(out, SHIFT_RIGHT, SIZE, NEW, RN, of_constant(8)), even_bytes);
    emit_binary(out, OP_OR, SIZE, RD, up, of_slot(down));
}

static void with_one_source(struct translation *out, uint32_t word)
{
    switch (BITS(20, 10)) {
    case 0:
        emit_calculation(out, CALC_REVERSE_BITS, SIZE, RD, RN, of_constant(0));
        break;
    case 1:
        swap_bytes_of_halfwords(out, word);
        break;
    case 2:
    case 3: {
        uint8_t reversed = emit_calculation(out, CALC_REVERSE_BYTES, SIZE, NEW, RN, of_constant(0));
        emit_shift(out, SHIFT_ROTATE, SIZE, RD, reversed, of_constant(BIT(10) ? 0 : 32));
        break;
    }
    case 4:
        emit_calculation(out, CALC_LEADING_ZEROS, SIZE, RD, RN, of_constant(0));
        break;
    case 5: {
        uint8_t signs = emit_shift(out, SHIFT_ARITHMETIC, SIZE, NEW, RN, of_constant(8 * SIZE - 1));
        uint8_t zeros = emit_calculation(out, CALC_LEADING_ZEROS, SIZE, NEW,
                                         emit_binary(out, OP_XOR, SIZE, NEW, RN, of_slot(signs)), of_constant(0));
        emit_binary(out, OP_SUBTRACT, SIZE, RD, zeros, of_constant(1));
        break;
    }
    default:
        emit_forget(out, RD, UINT64_MAX);
    }
}

static void with_two_sources(struct translation *out, uint32_t word)
{
    uint32_t opcode = BITS(15, 10);
    if (opcode == 2 || opcode == 3) {
        emit_calculation(out, BIT(10) ? CALC_QUOTIENT : CALC_UNSIGNED_QUOTIENT, SIZE, RD, RN, of_slot(RM));
    } else if (opcode / 4 == 2) {
        emit_shift(out, BITS(11, 10), SIZE, RD, RN, of_slot(RM));
    } else if (opcode / 8 == 2) {
        unsigned bits = 8U << BITS(11, 10);
        uint8_t data = emit_extract(out, NEW, RM, 0, bits);
        uint8_t mixed = emit_binary(out, OP_XOR, DOUBLEWORD, NEW, data, of_slot(emit_extract(out, NEW, RN, 0, 32)));
        emit_extract(
            out, RD,
            emit_calculation(out, BIT(12) ? CALC_CRC32C : CALC_CRC32, DOUBLEWORD, NEW, mixed, of_constant(bits)), 0,
            32);
    } else {
        emit_forget(out, opcode == 4 ? register_or_stack(BITS(4, 0)) : RD, UINT64_MAX);
        emit_forget(out, SLOT_FLAGS, BIT(29) ? ALL_FLAGS : 0);
    }
}

static void multiply(struct translation *out, uint32_t word)
{
    uint8_t a = RN, b = RM;
    if (BIT(22) && !BIT(21)) {
        emit_calculation(out, BIT(23) ? CALC_UNSIGNED_HIGH_PRODUCT : CALC_HIGH_PRODUCT, SIZE, RD, a, of_slot(b));
        return;
    }
    if (BIT(21) && !BIT(22)) {
        a = aarch64_extended(out, a, BIT(23) ? 2 : 6);
        b = aarch64_extended(out, b, BIT(23) ? 2 : 6);
    }
    uint8_t product = emit_binary(out, OP_MULTIPLY, SIZE, NEW, a, of_slot(b));
    emit_binary(out, BIT(15) ? OP_SUBTRACT : OP_ADD, SIZE, RD, register_to_read(BITS(14, 10)), of_slot(product));
}

static void with_condition_or_carry(struct translation *out, uint32_t word)
{
    if (BITS(23, 21) == 0 && !BITS(15, 10)) {
        add_with_carry(out, word);
    } else if (BITS(23, 21) == 2) {
        uint8_t has_failed = aarch64_begin_conditional(out, word);
        add_or_subtract(out, word, SLOT_DISCARD, RN, BIT(11) ? of_constant(BITS(20, 16)) : of_slot(RM));
        aarch64_end_conditional(out, word, has_failed);
    } else if (BITS(23, 21) == 4) {
        select_register(out, word);
    } else if (BITS(23, 21) == 6) {
        (BIT(30) ? with_one_source : with_two_sources)(out, word);
    } else {
        emit_stop(out, WALK_UNSUPPORTED);
    }
}

void aarch64_translate_registers(struct translation *out, uint32_t word)
{
    if (BIT(28)) {
        (BIT(24) ? multiply : with_condition_or_carry)(out, word);
    } else if (!BIT(24)) {
        uint8_t b = shifted_register(out, word);
        logic(out, word, RD, of_slot(BIT(21) ? emit_binary(out, OP_XOR, SIZE, NEW, b, of_constant(UINT64_MAX)) : b));
    } else if (!BIT(21)) {
        add_or_subtract(out, word, RD, RN, of_slot(shifted_register(out, word)));
    } else {
        uint8_t b =
            emit_shift(out, SHIFT_LEFT, SIZE, NEW, aarch64_extended(out, RM, BITS(15, 13)), of_constant(BITS(12, 10)));
        add_or_subtract(out, word, BIT(29) ? RD : register_or_stack(BITS(4, 0)), register_or_stack(BITS(9, 5)),
                        of_slot(b));
    }
}
