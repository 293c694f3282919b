#include "lookahead/aarch64/aarch64_translator.h"

#include "lookahead/aarch64/aarch64_groups.h"

/* Pointer authentication puts its signature above these bits. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

enum { THREAD_POINTER = 0x5e82, FLAGS = 0x5a10, FLOAT_CONTROL = 0x5a20, FLOAT_STATUS = 0x5a21 };

static bool read_flags(uint64_t bits, struct slot *flags)
{
    *flags = slot_known(flags_of_nzcv(bits >> 28 & 15));
    return true;
}

static void branch(struct translation *out, uint32_t word, uint64_t target)
{
    struct micro_op op = {
        .kind = OP_BRANCH_IF_ZERO, .size = BIT(31) ? 8 : 4, .a = register_to_read(BITS(4, 0)), .c = (uint8_t)BIT(24)};
    if (BIT(30))
        op = (struct micro_op){.kind = OP_BRANCH, .c = (uint8_t)flag_test_of(BITS(3, 0))};
    else if (BIT(25))
        op.a = emit_extract(out, NEW, op.a, BIT(31) << 5 | BITS(23, 19), 1);
    op.constant = target;
    out->flow = FLOW_BRANCH;
    emit(out, op);
}

static void jump(struct translation *out, uint32_t word, enum flow flow)
{
    struct addend target = {0};
    if (!aarch64_branch_target(word, out->site->address, &target.constant)) {
        bool is_signed = BIT(11) || !BIT(31);
        uint8_t pointer = is_signed && flow == FLOW_RETURN ? X30 : register_to_read(BITS(9, 5));
        /* The processor ignores a tag in the top byte. */
        target.slot = is_signed ? emit_binary(out, OP_AND, DOUBLEWORD, NEW, pointer, of_constant(ADDRESS_BITS))
                                : emit_sign_extend(out, DOUBLEWORD, NEW, pointer, 56);
    }
    if (flow == FLOW_BRANCH) {
        branch(out, word, target.constant);
        return;
    }
    if (flow == FLOW_CALL)
        emit_copy(out, DOUBLEWORD, X30, of_constant(out->site->address + AARCH64_INSTRUCTION_SIZE));
    emit_jump(out, flow, target);
}

/* The hints that sign a pointer, or check or strip its signature, do nothing on older processors. */
static void hint(struct translation *out, uint32_t number)
{
    enum { STRIP = 7, OF_X17 = 8, OF_X30 = 24, CHECKS = 4, CHECK_FEATURE = 40 };
    uint8_t pointer = number / 8 * 8 == OF_X17 ? X0 + 17 : X30;
    if (number == CHECK_FEATURE)
        emit_forget(out, X0 + 16, UINT64_MAX);
    else if (number != STRIP && number / 8 * 8 != OF_X17 && number / 8 * 8 != OF_X30)
        return;
    else if (number & CHECKS)
        emit_binary(out, OP_AND, DOUBLEWORD, pointer, pointer, of_constant(ADDRESS_BITS));
    else
        emit_forget(out, pointer, ~ADDRESS_BITS);
}

static void system_instruction(struct translation *out, uint32_t word)
{
    uint32_t name = BITS(19, 5);
    bool is_barrier = (word & 0xfffff01f) == 0xd503301f, is_zeroing = (word & 0xffffff00) == 0xd50b7400;
    if ((word & 0xffe0001f) == 0xd4000001)
        emit_stop(out, WALK_SYSTEM_CALL);
    else if ((word & 0xfffff01f) == 0xd503201f)
        hint(out, BITS(11, 5));
    else if (BITS(31, 20) == 0xd53 && name == THREAD_POINTER)
        emit_copy(out, DOUBLEWORD, register_to_write(BITS(4, 0)), of_slot(SLOT_THREAD_POINTER));
    else if (BITS(31, 20) == 0xd53)
        emit_forget(out, register_to_write(BITS(4, 0)), UINT64_MAX);
    else if (BITS(31, 20) == 0xd51 && (name == FLAGS || name == FLOAT_CONTROL || name == FLOAT_STATUS))
        emit_forget(out,
                    name == FLAGS           ? SLOT_FLAGS
                    : name == FLOAT_CONTROL ? SLOT_FLOAT_MODE
                                            : SLOT_DISCARD,
                    UINT64_MAX);
    else if (!is_barrier && (is_zeroing || (word & 0xfffff000) != 0xd50b7000))
        emit_stop(out, WALK_UNSUPPORTED);
}

static void translate(struct translation *out, struct bytes code)
{
    out->length = AARCH64_INSTRUCTION_SIZE;
    uint32_t word = code.size < AARCH64_INSTRUCTION_SIZE ? 0 : aarch64_word(code, 0);
    enum flow flow = aarch64_flow(word);
    if (flow == FLOW_STOP || out->site->address % AARCH64_INSTRUCTION_SIZE)
        emit_stop(out, WALK_TRAP);
    else if (flow != FLOW_NEXT)
        jump(out, word, flow);
    else if (BITS(28, 26) == 4)
        aarch64_translate_immediate(out, word);
    else if (BITS(28, 26) == 5)
        system_instruction(out, word);
    else if (BIT(27) && !BIT(25))
        aarch64_translate_memory(out, word);
    else if (BITS(27, 25) == 5)
        aarch64_translate_registers(out, word);
    else if (BITS(27, 25) == 7)
        (BIT(28) && !BIT(30) ? aarch64_translate_float : aarch64_translate_vector)(out, word);
    else
        emit_stop(out, WALK_UNSUPPORTED);
}

static const uint8_t clock_reading[] = {
    0x42, 0xe0, 0x3b, 0xd5, /* mrs x2, cntvct_el0 */
    0x22, 0x08, 0x00, 0xa9, /* stp x2, x2, [x1] */
    0x00, 0x00, 0x80, 0x52, /* mov w0, #0 */
    0xc0, 0x03, 0x5f, 0xd6, /* ret */
};

const struct translator aarch64_translator = {.clock_reading = {.data = clock_reading, .size = sizeof clock_reading},
                                              .translate = translate,
                                              .read_flags = read_flags,
                                              .java_receiver = X0 + 1};
