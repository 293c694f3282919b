/* Translates x86-64's moves and integer arithmetic. */
#include "lookahead/x86/x86_groups.h"

static void tell_counter(struct x86_context *context)
{
    uint8_t slot = x86_destination(FIRST);
    if (slot != NEW && slot != RSP)
        emit_binary(context->out, OP_TELL_COUNTER, x86_size(FIRST), SLOT_DISCARD, slot, of_slot(RSP));
}

static uint8_t with_flags(struct x86_context *context, enum micro_kind kind, enum carry_use carry, uint8_t to,
                          uint8_t a, struct addend b)
{
    uint8_t result = emit_binary(context->out, kind, x86_size(FIRST), to, a, b);
    vector_last(context->out->ops)->mode = (uint8_t)carry;
    return result;
}

/* A register less itself does not depend on its value, which may be unknown. */
static void arithmetic(struct x86_context *context, enum micro_kind kind, enum carry_use carry, struct addend b)
{
    bool cancels = context->count > 1 && x86_is_same_register(FIRST, SECOND) && kind == OP_SUBTRACT_FLAGS;
    uint8_t a = cancels ? SLOT_ZERO : x86_read(context, FIRST);
    x86_write(context, FIRST,
              with_flags(context, kind, carry, x86_destination(FIRST), a, cancels ? of_constant(0) : b));
    if (b.constant && carry != CARRY_ADDED && kind != OP_AND_FLAGS)
        tell_counter(context);
}

static void logic(struct x86_context *context, enum micro_kind kind)
{
    if (kind == OP_XOR && x86_is_same_register(FIRST, SECOND)) {
        arithmetic(context, OP_SUBTRACT_FLAGS, CARRY_IGNORED, of_constant(0));
        return;
    }
    struct addend b = x86_addend(context, SECOND);
    uint8_t result =
        emit_binary(context->out, kind, x86_size(FIRST), x86_destination(FIRST), x86_read(context, FIRST), b);
    with_flags(context, OP_AND_FLAGS, CARRY_IGNORED, SLOT_DISCARD, result, of_slot(result));
    x86_write(context, FIRST, result);
}

static void move(struct x86_context *context, bool is_signed)
{
    struct translation *out = context->out;
    unsigned size = x86_size(FIRST),
             from = SECOND->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? size : MIN(x86_size(SECOND), size);
    uint8_t to = x86_destination(FIRST);
    if (x86_is_memory(FIRST))
        to = x86_read(context, SECOND);
    else if (x86_is_memory(SECOND) && (!is_signed || size == QUAD))
        to = emit_access(out, OP_LOAD, from, to, x86_address(context, SECOND), is_signed ? ACCESS_SIGNED : 0);
    else if (is_signed)
        to = emit_sign_extend(out, size, to, x86_read(context, SECOND), 8 * from);
    else
        to = emit_copy(out, from, to, x86_addend(context, SECOND));
    x86_write(context, FIRST, to);
}

static void load_address(struct x86_context *context)
{
    struct address_parts address = x86_address(context, SECOND);
    x86_write(context, FIRST,
              emit_access(context->out, OP_ADDRESS, x86_size(FIRST), x86_destination(FIRST), address, 0));
    if (address.base && address.base != RSP && !address.index && address.displacement + 8 <= 16)
        tell_counter(context);
}

static void write_halves(struct x86_context *context, unsigned size, uint8_t low, uint8_t high)
{
    x86_write_register(context, RAX, size, low);
    if (size == 1)
        emit_insert(context->out, QUAD, RAX, high, 8, 8);
    else
        x86_write_register(context, RDX, size, high);
}

static void multiply_wide(struct x86_context *context, bool is_signed)
{
    struct translation *out = context->out;
    unsigned size = x86_size(FIRST);
    struct addend factor = x86_addend(context, FIRST);
    uint8_t high =
        emit_calculation(out, is_signed ? CALC_HIGH_PRODUCT : CALC_UNSIGNED_HIGH_PRODUCT, size, NEW, RAX, factor);
    uint8_t low = emit_binary(out, OP_MULTIPLY_FLAGS, size, NEW, RAX, factor);
    if (!is_signed) {
        uint8_t overflows = emit_calculation(out, CALC_ABOVE, size, NEW, high, of_constant(0));
        emit_flag(out, FLAG_CARRY, overflows);
        emit_flag(out, FLAG_OVERFLOW, overflows);
    }
    write_halves(context, size, low, high);
}

static void multiply(struct x86_context *context)
{
    if (context->count == 1) {
        multiply_wide(context, true);
        return;
    }
    uint8_t a = x86_read(context, context->operands[context->count - 2]);
    struct addend b = x86_addend(context, context->operands[context->count - 1]);
    x86_write(context, FIRST,
              emit_binary(context->out, OP_MULTIPLY_FLAGS, x86_size(FIRST), x86_destination(FIRST), a, b));
}

static void divide(struct x86_context *context, enum division mode)
{
    struct translation *out = context->out;
    unsigned size = x86_size(FIRST);
    struct micro_op op = {.kind = OP_DIVIDE_WIDE, .size = (uint8_t)size, .to = NEW, .a = RAX, .mode = (uint8_t)mode};
    op.b = x86_read(context, FIRST);
    op.c = size == 1 ? emit_extract(out, NEW, RAX, 8, 8) : RDX;
    uint8_t quotient = emit(out, op);
    op.mode |= DIVISION_GIVES_REMAINDER;
    write_halves(context, size, quotient, emit(out, op));
    emit_forget(out, SLOT_FLAGS, ALL_FLAGS);
}

/* Memory is written first, since the register may be part of its address. */
static void exchange(struct x86_context *context, bool adds)
{
    struct translation *out = context->out;
    uint8_t first = emit_copy(out, QUAD, NEW, x86_addend(context, FIRST));
    uint8_t second = emit_copy(out, QUAD, NEW, x86_addend(context, SECOND));
    second = adds ? with_flags(context, OP_ADD_FLAGS, CARRY_IGNORED, NEW, first, of_slot(second)) : second;
    if (x86_is_memory(FIRST))
        x86_write(context, FIRST, second);
    x86_write(context, SECOND, first);
    if (!x86_is_memory(FIRST))
        x86_write(context, FIRST, second);
}

/* If the two are equal, all of %rax stays as it is. */
static bool compare_and_exchange(struct x86_context *context)
{
    struct translation *out = context->out;
    if (!x86_is_memory(FIRST))
        return false;
    unsigned size = x86_size(FIRST);
    uint8_t old = x86_read(context, FIRST), offered = x86_read(context, SECOND);
    with_flags(context, OP_SUBTRACT_FLAGS, CARRY_IGNORED, SLOT_DISCARD, RAX, of_slot(old));
    x86_write(context, FIRST, emit_select(out, TEST_EQUAL, size, NEW, offered, of_slot(old)));
    uint8_t after_failure = emit_copy(out, QUAD, NEW, of_slot(RAX));
    x86_write_register(context, after_failure, size, old);
    emit_select(out, TEST_EQUAL, QUAD, RAX, RAX, of_slot(after_failure));
    return true;
}

static void compare_and_exchange_pair(struct x86_context *context)
{
    struct translation *out = context->out;
    unsigned size = x86_size(FIRST) / 2;
    struct address_parts low_at = x86_address(context, FIRST), high_at = low_at;
    high_at.displacement += size;
    uint8_t low = emit_access(out, OP_LOAD, size, NEW, low_at, 0);
    uint8_t high = emit_access(out, OP_LOAD, size, NEW, high_at, ACCESS_IS_SECONDARY);
    uint8_t low_is_equal = emit_calculation(out, CALC_EQUAL, size, NEW, low, of_slot(RAX));
    uint8_t high_is_equal = emit_calculation(out, CALC_EQUAL, size, NEW, high, of_slot(RDX));
    emit_flag(out, FLAG_ZERO, emit_binary(out, OP_AND, 1, NEW, low_is_equal, of_slot(high_is_equal)));
    emit_access(out, OP_STORE, size, emit_select(out, TEST_EQUAL, size, NEW, RBX, of_slot(low)), low_at,
                ACCESS_IS_SECONDARY);
    emit_access(out, OP_STORE, size, emit_select(out, TEST_EQUAL, size, NEW, RCX, of_slot(high)), high_at,
                ACCESS_IS_SECONDARY);
    emit_select(out, TEST_EQUAL, QUAD, RAX, RAX, of_slot(low));
    emit_select(out, TEST_EQUAL, QUAD, RDX, RDX, of_slot(high));
}

/* adcx and adox each carry in one flag, and leave the others alone. */
static void add_carrying_in(struct x86_context *context, enum flag flag)
{
    struct translation *out = context->out;
    uint8_t before = emit_copy(out, 1, NEW, of_slot(SLOT_FLAGS));
    emit_flag(out, FLAG_CARRY, emit_extract(out, NEW, before, (unsigned)__builtin_ctz(flag), 1));
    arithmetic(context, OP_ADD_FLAGS, CARRY_ADDED, x86_addend(context, SECOND));
    uint8_t carry = emit_extract(out, NEW, SLOT_FLAGS, 0, 1);
    emit_copy(out, 1, SLOT_FLAGS, of_slot(before));
    emit_flag(out, flag, carry);
}

static bool translate_conditional(struct x86_context *context)
{
    struct translation *out = context->out;
    unsigned test = context->info->opcode & 15U;
    if (context->info->meta.category == ZYDIS_CATEGORY_SETCC) {
        x86_write(context, FIRST, emit_select(out, test ^ TEST_OPPOSITE, 1, NEW, SLOT_ZERO, of_constant(1)));
    } else if (context->info->meta.category == ZYDIS_CATEGORY_CMOV) {
        uint8_t moved = x86_read(context, SECOND);
        x86_write(context, FIRST,
                  emit_select(out, test, x86_size(FIRST), x86_destination(FIRST), moved, x86_addend(context, FIRST)));
    } else {
        return false;
    }
    return true;
}

static bool translate_multiplication(struct x86_context *context)
{
    struct translation *out = context->out;
    switch (context->info->mnemonic) {
    case ZYDIS_MNEMONIC_IMUL:
        multiply(context);
        return true;
    case ZYDIS_MNEMONIC_MUL:
        multiply_wide(context, false);
        return true;
    case ZYDIS_MNEMONIC_MULX: {
        struct addend factor = x86_addend(context, context->operands[2]);
        uint8_t high = emit_calculation(out, CALC_UNSIGNED_HIGH_PRODUCT, x86_size(FIRST), NEW, RDX, factor);
        x86_write(context, SECOND, emit_binary(out, OP_MULTIPLY, x86_size(FIRST), NEW, RDX, factor));
        x86_write(context, FIRST, high);
        return true;
    }
    case ZYDIS_MNEMONIC_DIV:
        divide(context, 0);
        return true;
    case ZYDIS_MNEMONIC_IDIV:
        divide(context, DIVISION_IS_SIGNED);
        return true;
    default:
        return false;
    }
}

static bool translate_arithmetic(struct x86_context *context)
{
    ZydisMnemonic mnemonic = context->info->mnemonic;
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_ADC:
        arithmetic(context, OP_ADD_FLAGS, mnemonic == ZYDIS_MNEMONIC_ADC ? CARRY_ADDED : CARRY_IGNORED,
                   x86_addend(context, SECOND));
        return true;
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_SBB:
        arithmetic(context, OP_SUBTRACT_FLAGS, mnemonic == ZYDIS_MNEMONIC_SBB ? CARRY_ADDED : CARRY_IGNORED,
                   x86_addend(context, SECOND));
        return true;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        arithmetic(context, mnemonic == ZYDIS_MNEMONIC_INC ? OP_ADD_FLAGS : OP_SUBTRACT_FLAGS, CARRY_KEPT,
                   of_constant(1));
        return true;
    case ZYDIS_MNEMONIC_ADCX:
    case ZYDIS_MNEMONIC_ADOX:
        add_carrying_in(context, mnemonic == ZYDIS_MNEMONIC_ADCX ? FLAG_CARRY : FLAG_OVERFLOW);
        return true;
    case ZYDIS_MNEMONIC_AND:
        arithmetic(context, OP_AND_FLAGS, CARRY_IGNORED, x86_addend(context, SECOND));
        return true;
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR:
        logic(context, mnemonic == ZYDIS_MNEMONIC_OR ? OP_OR : OP_XOR);
        return true;
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST: {
        uint8_t a = x86_read(context, FIRST);
        with_flags(context, mnemonic == ZYDIS_MNEMONIC_CMP ? OP_SUBTRACT_FLAGS : OP_AND_FLAGS, CARRY_IGNORED,
                   SLOT_DISCARD, a, x86_addend(context, SECOND));
        return true;
    }
    case ZYDIS_MNEMONIC_NEG:
        x86_write(context, FIRST,
                  with_flags(context, OP_SUBTRACT_FLAGS, CARRY_IGNORED, x86_destination(FIRST), SLOT_ZERO,
                             x86_addend(context, FIRST)));
        return true;
    case ZYDIS_MNEMONIC_NOT:
        x86_write(context, FIRST,
                  emit_binary(context->out, OP_XOR, x86_size(FIRST), x86_destination(FIRST), x86_read(context, FIRST),
                              of_constant(UINT64_MAX)));
        return true;
    default:
        return translate_multiplication(context) || translate_conditional(context);
    }
}

bool x86_translate_integer(struct x86_context *context)
{
    struct translation *out = context->out;
    ZydisMnemonic mnemonic = context->info->mnemonic;
    unsigned size = context->info->operand_width / 8U;
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_MOVNTI:
        move(context, false);
        return true;
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
        move(context, true);
        return true;
    case ZYDIS_MNEMONIC_LEA:
        load_address(context);
        return true;
    case ZYDIS_MNEMONIC_CBW:
    case ZYDIS_MNEMONIC_CWDE:
    case ZYDIS_MNEMONIC_CDQE:
        x86_write_register(context, RAX, size, emit_sign_extend(out, size, NEW, RAX, 4 * size));
        return true;
    case ZYDIS_MNEMONIC_CWD:
    case ZYDIS_MNEMONIC_CDQ:
    case ZYDIS_MNEMONIC_CQO:
        x86_write_register(context, RDX, size,
                           emit_shift(out, SHIFT_ARITHMETIC, size, NEW, RAX, of_constant(8 * size - 1)));
        return true;
    case ZYDIS_MNEMONIC_XCHG:
    case ZYDIS_MNEMONIC_XADD:
        exchange(context, mnemonic == ZYDIS_MNEMONIC_XADD);
        return true;
    case ZYDIS_MNEMONIC_CMPXCHG:
        return compare_and_exchange(context);
    case ZYDIS_MNEMONIC_CMPXCHG8B:
    case ZYDIS_MNEMONIC_CMPXCHG16B:
        compare_and_exchange_pair(context);
        return true;
    case ZYDIS_MNEMONIC_CLC:
    case ZYDIS_MNEMONIC_STC:
        emit_flag(out, FLAG_CARRY, emit_copy(out, 1, NEW, of_constant(mnemonic == ZYDIS_MNEMONIC_STC)));
        return true;
    case ZYDIS_MNEMONIC_CMC:
        emit_binary(out, OP_XOR, 1, SLOT_FLAGS, SLOT_FLAGS, of_constant(FLAG_CARRY));
        return true;
    case ZYDIS_MNEMONIC_RDFSBASE:
        x86_write(context, FIRST, SLOT_THREAD_POINTER);
        return true;
    default:
        return translate_arithmetic(context);
    }
}
