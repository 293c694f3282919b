/* Translates x86-64's shifts, and its instructions on single bits and fields, BMI among them. */
#include "lookahead/x86/x86_groups.h"

static struct addend shift_count(struct x86_context *context, size_t position)
{
    bool is_constant = position < context->count && context->operands[position]->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    return is_constant ? x86_addend(context, context->operands[position]) : of_slot(RCX);
}

static void shift(struct x86_context *context, enum shift kind, bool is_leftwards)
{
    struct translation *out = context->out;
    struct addend count = shift_count(context, 1);
    if (is_leftwards)
        count = count.slot ? of_slot(emit_binary(out, OP_SUBTRACT, 1, NEW, SLOT_ZERO, count))
                           : of_constant(-count.constant);
    uint8_t result = emit_shift(out, kind, x86_size(FIRST), x86_destination(FIRST), x86_read(context, FIRST), count);
    if (kind == SHIFT_ROTATE)
        emit_forget(out, SLOT_FLAGS, FLAG_CARRY | FLAG_OVERFLOW);
    else
        vector_last(out->ops)->kind = OP_SHIFT_FLAGS;
    x86_write(context, FIRST, result);
}

static void shift_without_flags(struct x86_context *context, enum shift kind)
{
    uint8_t value = x86_read(context, SECOND);
    emit_shift(context->out, kind, x86_size(FIRST), x86_destination(FIRST), value, x86_addend(context, THIRD));
}

static bool shift_double(struct x86_context *context, bool is_leftwards)
{
    struct translation *out = context->out;
    unsigned size = x86_size(FIRST);
    if (size < sizeof(uint32_t))
        return false;
    uint8_t count =
        emit_binary(out, OP_AND, size, NEW, emit_copy(out, 1, NEW, shift_count(context, 2)), of_constant(8 * size - 1));
    uint8_t rest =
        emit_binary(out, OP_SUBTRACT, size, NEW, emit_copy(out, size, NEW, of_constant(8 * size)), of_slot(count));
    uint8_t kept = emit_calculation(out, is_leftwards ? CALC_SHIFT_LEFT : CALC_SHIFT_RIGHT, size, NEW,
                                    x86_read(context, FIRST), of_slot(count));
    uint8_t added = emit_calculation(out, is_leftwards ? CALC_SHIFT_RIGHT : CALC_SHIFT_LEFT, size, NEW,
                                     x86_read(context, SECOND), of_slot(rest));
    x86_write(context, FIRST, emit_binary(out, OP_OR, size, NEW, kept, of_slot(added)));
    emit_forget(out, SLOT_FLAGS, ALL_FLAGS);
    return true;
}

/* A register may name a bit that lies outside the operand in memory. `change` is CALC_ADD for a mere test. */
static void test_bit(struct x86_context *context, enum calculation change)
{
    struct translation *out = context->out;
    unsigned size = x86_size(FIRST), shift = (unsigned)__builtin_ctz(size);
    uint8_t number = x86_read(context, SECOND);
    struct address_parts address = {0};
    if (x86_is_memory(FIRST))
        address.base = emit_access(out, OP_ADDRESS, QUAD, NEW, x86_address(context, FIRST), 0);
    if (x86_is_memory(FIRST) && SECOND->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        address.index = emit_shift(out, SHIFT_ARITHMETIC, QUAD, NEW, emit_sign_extend(out, QUAD, NEW, number, 8 * size),
                                   of_constant(shift + 3));
        address.shift = (uint8_t)shift;
    }
    uint8_t value = address.base ? emit_access(out, OP_LOAD, size, NEW, address, 0) : x86_read(context, FIRST);
    struct addend position = of_slot(emit_binary(out, OP_AND, 1, NEW, number, of_constant(8 * size - 1)));
    emit_flag(out, FLAG_CARRY, emit_shift(out, SHIFT_RIGHT, size, NEW, value, position));
    emit_forget(out, SLOT_FLAGS, FLAG_PARITY | FLAG_SIGN | FLAG_OVERFLOW);
    if (change == CALC_ADD)
        return;
    uint8_t bit = emit_shift(out, SHIFT_LEFT, size, NEW, emit_copy(out, 1, NEW, of_constant(1)), position);
    uint8_t changed = emit_calculation(out, change, size, NEW, value, of_slot(bit));
    if (address.base)
        emit_access(out, OP_STORE, size, changed, address, ACCESS_IS_SECONDARY);
    else
        x86_write(context, FIRST, changed);
}

static uint8_t is_zero(struct x86_context *context, uint8_t value)
{
    return emit_calculation(context->out, CALC_EQUAL, x86_size(FIRST), NEW, value, of_constant(0));
}

/* Sets the flags by the result, but for the carry, which is a slot, and those that the processor leaves undefined. */
static void finish(struct x86_context *context, uint8_t result, uint8_t carry, unsigned undefined)
{
    emit_binary(context->out, OP_AND_FLAGS, x86_size(FIRST), SLOT_DISCARD, result, of_slot(result));
    if (carry)
        emit_flag(context->out, FLAG_CARRY, carry);
    emit_forget(context->out, SLOT_FLAGS, undefined);
    x86_write(context, FIRST, result);
}

/* With no bit set, bsf and bsr leave their result undefined. */
static void scan_bits(struct x86_context *context, bool is_from_top)
{
    struct translation *out = context->out;
    unsigned size = x86_size(FIRST);
    uint8_t value = x86_read(context, SECOND), to = x86_slot(FIRST->reg.value);
    uint8_t found =
        emit_calculation(out, is_from_top ? CALC_LEADING_ZEROS : CALC_TRAILING_ZEROS, size, NEW, value, of_constant(0));
    found = is_from_top ? emit_binary(out, OP_XOR, size, NEW, found, of_constant(8 * size - 1)) : found;
    emit_flag(out, FLAG_ZERO, is_zero(context, value));
    emit_forget(out, SLOT_FLAGS, ALL_FLAGS & ~FLAG_ZERO);
    x86_write(context, FIRST, found);
    emit_select(out, TEST_EQUAL, QUAD, to, emit_forget(out, NEW, UINT64_MAX), of_slot(to));
}

static void count_bits(struct x86_context *context, enum calculation calculation)
{
    uint8_t value = x86_read(context, SECOND);
    uint8_t count = emit_calculation(context->out, calculation, x86_size(FIRST), NEW, value, of_constant(0));
    if (calculation != CALC_COUNT_ONES) {
        finish(context, count, is_zero(context, value), FLAG_PARITY | FLAG_SIGN | FLAG_OVERFLOW);
        return;
    }
    finish(context, count, SLOT_ZERO, 0);
    emit_flag(context->out, FLAG_PARITY, SLOT_ZERO);
}

static uint8_t keep_low_bits(struct x86_context *context, uint8_t value, uint8_t count)
{
    struct translation *out = context->out;
    uint8_t ones = emit_copy(out, QUAD, NEW, of_constant(UINT64_MAX));
    return emit_calculation(
        out, CALC_AND_NOT, x86_size(FIRST), NEW, value,
        of_slot(emit_calculation(out, CALC_SHIFT_LEFT, x86_size(FIRST), NEW, ones, of_slot(count))));
}

static bool translate_bmi(struct x86_context *context)
{
    struct translation *out = context->out;
    ZydisMnemonic mnemonic = context->info->mnemonic;
    unsigned size = context->info->operand_width / 8U;
    if (context->info->encoding != ZYDIS_INSTRUCTION_ENCODING_VEX)
        return false;
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_ANDN:
        finish(context,
               emit_calculation(out, CALC_AND_NOT, size, NEW, x86_read(context, THIRD),
                                of_slot(x86_slot(SECOND->reg.value))),
               SLOT_ZERO, FLAG_PARITY);
        return true;
    case ZYDIS_MNEMONIC_BLSR:
    case ZYDIS_MNEMONIC_BLSMSK: {
        uint8_t value = x86_read(context, SECOND);
        uint8_t result =
            emit_binary(out, mnemonic == ZYDIS_MNEMONIC_BLSR ? OP_AND : OP_XOR, size, NEW, value,
                        (struct addend){.slot = emit_copy(out, size, NEW, of_slot(value)), .constant = UINT64_MAX});
        finish(context, result, is_zero(context, value), FLAG_PARITY);
        return true;
    }
    case ZYDIS_MNEMONIC_BLSI: {
        uint8_t value = x86_read(context, SECOND);
        uint8_t result = emit_binary(out, OP_AND, size, NEW, value,
                                     of_slot(emit_binary(out, OP_SUBTRACT, size, NEW, SLOT_ZERO, of_slot(value))));
        finish(context, result, emit_calculation(out, CALC_ABOVE, size, NEW, value, of_constant(0)), FLAG_PARITY);
        return true;
    }
    case ZYDIS_MNEMONIC_BZHI: {
        uint8_t count = emit_extract(out, NEW, x86_read(context, THIRD), 0, 8);
        uint8_t result = keep_low_bits(context, x86_read(context, SECOND), count);
        finish(context, result, emit_calculation(out, CALC_ABOVE, size, NEW, count, of_constant(8 * size - 1)),
               FLAG_PARITY);
        return true;
    }
    case ZYDIS_MNEMONIC_BEXTR: {
        uint8_t control = x86_read(context, THIRD), start = emit_extract(out, NEW, control, 0, 8);
        uint8_t field = emit_calculation(out, CALC_SHIFT_RIGHT, size, NEW, x86_read(context, SECOND), of_slot(start));
        finish(context, keep_low_bits(context, field, emit_extract(out, NEW, control, 8, 8)), SLOT_ZERO,
               FLAG_PARITY | FLAG_SIGN);
        return true;
    }
    case ZYDIS_MNEMONIC_PDEP:
    case ZYDIS_MNEMONIC_PEXT:
        emit_calculation(out, mnemonic == ZYDIS_MNEMONIC_PDEP ? CALC_DEPOSIT_BITS : CALC_GATHER_BITS, size,
                         x86_destination(FIRST), x86_slot(SECOND->reg.value), x86_addend(context, THIRD));
        return true;
    default:
        return false;
    }
}

static void checksum(struct x86_context *context)
{
    struct translation *out = context->out;
    uint8_t to = x86_slot(FIRST->reg.value), data = emit_copy(out, x86_size(SECOND), NEW, x86_addend(context, SECOND));
    uint8_t mixed = emit_binary(out, OP_XOR, QUAD, NEW, data, of_slot(emit_extract(out, NEW, to, 0, 32)));
    emit_extract(out, to, emit_calculation(out, CALC_CRC32C, QUAD, NEW, mixed, of_constant(SECOND->size)), 0, 32);
}

bool x86_translate_bits(struct x86_context *context)
{
    static const struct {
        ZydisMnemonic mnemonic, without_flags;
        enum shift shift;
    } shifts[] = {{.mnemonic = ZYDIS_MNEMONIC_SHL, .without_flags = ZYDIS_MNEMONIC_SHLX, .shift = SHIFT_LEFT},
                  {.mnemonic = ZYDIS_MNEMONIC_SHR, .without_flags = ZYDIS_MNEMONIC_SHRX, .shift = SHIFT_RIGHT},
                  {.mnemonic = ZYDIS_MNEMONIC_SAR, .without_flags = ZYDIS_MNEMONIC_SARX, .shift = SHIFT_ARITHMETIC},
                  {.mnemonic = ZYDIS_MNEMONIC_ROR, .without_flags = ZYDIS_MNEMONIC_RORX, .shift = SHIFT_ROTATE}};
    ZydisMnemonic mnemonic = context->info->mnemonic;
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
        if (mnemonic == shifts[i].mnemonic)
            shift(context, shifts[i].shift, false);
        else if (mnemonic == shifts[i].without_flags)
            shift_without_flags(context, shifts[i].shift);
        else
            continue;
        return true;
    }
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_ROL:
        shift(context, SHIFT_ROTATE, true);
        return true;
    case ZYDIS_MNEMONIC_SHLD:
    case ZYDIS_MNEMONIC_SHRD:
        return shift_double(context, mnemonic == ZYDIS_MNEMONIC_SHLD);
    case ZYDIS_MNEMONIC_BT:
    case ZYDIS_MNEMONIC_BTS:
        test_bit(context, mnemonic == ZYDIS_MNEMONIC_BT ? CALC_ADD : CALC_OR);
        return true;
    case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTC:
        test_bit(context, mnemonic == ZYDIS_MNEMONIC_BTR ? CALC_AND_NOT : CALC_XOR);
        return true;
    case ZYDIS_MNEMONIC_BSF:
    case ZYDIS_MNEMONIC_BSR:
        scan_bits(context, mnemonic == ZYDIS_MNEMONIC_BSR);
        return true;
    case ZYDIS_MNEMONIC_TZCNT:
    case ZYDIS_MNEMONIC_LZCNT:
        count_bits(context, mnemonic == ZYDIS_MNEMONIC_TZCNT ? CALC_TRAILING_ZEROS : CALC_LEADING_ZEROS);
        return true;
    case ZYDIS_MNEMONIC_POPCNT:
        count_bits(context, CALC_COUNT_ONES);
        return true;
    case ZYDIS_MNEMONIC_BSWAP:
    case ZYDIS_MNEMONIC_MOVBE:
        if (context->count == 1 && x86_size(FIRST) < sizeof(uint32_t))
            return false;
        x86_write(context, FIRST,
                  emit_calculation(context->out, CALC_REVERSE_BYTES, x86_size(FIRST), x86_destination(FIRST),
                                   x86_read(context, context->operands[context->count - 1]), of_constant(0)));
        return true;
    case ZYDIS_MNEMONIC_CRC32:
        checksum(context);
        return true;
    default:
        return translate_bmi(context);
    }
}
