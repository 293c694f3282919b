#include "isa/x86_calls.h"

#include "base/memory.h"
#include "isa/x86.h"
#include "isa/x86_zydis.h"

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RETURN_COLUMN };
enum { NONE = NO_DWARF_REGISTER, LONGEST_CALL = 8, FUNCTION_ALIGNMENT = 16, NOP_AFTER_JAVA_CALL = 8 };

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister wanted)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) == wanted;
}

static bool is_based_on(const ZydisDecodedOperand *operand, ZydisRegister base)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == base &&
           operand->mem.index == ZYDIS_REGISTER_NONE;
}

static void add(struct stack_effects *effects, enum stack_action action, int64_t amount)
{
    stack_effects_add(effects, action, FRAME_POINTER, amount);
}

static void write_stack_pointer(struct stack_effects *effects, ZydisMnemonic mnemonic, const ZydisDecodedOperand *from)
{
    bool is_constant = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE, is_address = mnemonic == ZYDIS_MNEMONIC_LEA;
    if (is_constant && (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB))
        add(effects, STACK_MOVES, mnemonic == ZYDIS_MNEMONIC_ADD ? from->imm.value.s : -from->imm.value.s);
    else if (is_address && is_based_on(from, ZYDIS_REGISTER_RSP))
        add(effects, STACK_MOVES, from->mem.disp.value);
    else if (is_address && is_based_on(from, ZYDIS_REGISTER_RBP))
        add(effects, STACK_FROM_POINTER, from->mem.disp.value);
    else if (mnemonic == ZYDIS_MNEMONIC_MOV && is_register(from, ZYDIS_REGISTER_RBP))
        add(effects, STACK_FROM_POINTER, 0);
    else
        add(effects, STACK_IS_LOST, 0);
}

static void write_frame_pointer(struct stack_effects *effects, ZydisMnemonic mnemonic, const ZydisDecodedOperand *from)
{
    bool is_move = mnemonic == ZYDIS_MNEMONIC_MOV;
    if (is_based_on(from, ZYDIS_REGISTER_RSP) && (is_move || mnemonic == ZYDIS_MNEMONIC_LEA))
        add(effects, is_move ? REGISTER_IS_LOADED : REGISTER_POINTS_HERE, from->mem.disp.value);
    else
        add(effects, is_move && is_register(from, ZYDIS_REGISTER_RSP) ? REGISTER_POINTS_HERE : REGISTER_IS_LOST, 0);
}

static void add_effects(struct stack_effects *effects, const struct x86_instruction *full)
{
    const ZydisDecodedOperand *first = &full->operands[0], *second = &full->operands[1];
    ZydisMnemonic mnemonic = full->info.mnemonic;
    bool writes = full->info.operand_count_visible && first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (mnemonic == ZYDIS_MNEMONIC_LEAVE)
        add(effects, STACK_FROM_POINTER, 0);
    if (full->info.meta.category == ZYDIS_CATEGORY_PUSH) {
        add(effects, STACK_MOVES, -STACK_WORD);
        if (is_register(first, ZYDIS_REGISTER_RBP))
            add(effects, REGISTER_IS_STORED, 0);
    } else if (full->info.meta.category == ZYDIS_CATEGORY_POP || mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        if (mnemonic == ZYDIS_MNEMONIC_LEAVE || is_register(first, ZYDIS_REGISTER_RBP))
            add(effects, REGISTER_IS_LOADED, 0);
        add(effects, STACK_MOVES, STACK_WORD);
    } else if (writes && is_register(first, ZYDIS_REGISTER_RSP)) {
        write_stack_pointer(effects, mnemonic, second);
    } else if (writes && is_register(first, ZYDIS_REGISTER_RBP)) {
        write_frame_pointer(effects, mnemonic, second);
    } else if (mnemonic == ZYDIS_MNEMONIC_MOV && is_based_on(first, ZYDIS_REGISTER_RSP) &&
               is_register(second, ZYDIS_REGISTER_RBP)) {
        add(effects, REGISTER_IS_STORED, first->mem.disp.value);
    }
}

static struct stack_effects stack_effects(struct bytes code, uint64_t address)
{
    struct stack_effects effects = {.instruction = isa_x86_64.decode(code, address)};
    const struct instruction *instruction = &effects.instruction;
    struct x86_instruction full;
    if (instruction->flow != FLOW_NEXT || !x86_decode_fully(code, &full))
        return effects;
    effects.may_start_function = full.info.mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
                                 (instruction->is_padding && instruction->length != NOP_AFTER_JAVA_CALL &&
                                  (address + instruction->length) % FUNCTION_ALIGNMENT == 0);
    add_effects(&effects, &full);
    return effects;
}

static struct instruction call_before(struct code_reader reader, uint64_t address)
{
    /* A direct call is tried first, since its last bytes may look like an indirect one. */
    static const uint8_t lengths[] = {5, 2, 3, 6, 7, 4, LONGEST_CALL};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct bytes code = reader.at(reader.context, address - lengths[i]);
        struct instruction call = code.size ? isa_x86_64.decode(code, address - lengths[i]) : (struct instruction){0};
        if (call.flow == FLOW_CALL && call.length == lengths[i])
            return call;
    }
    return (struct instruction){.flow = FLOW_DATA};
}

const struct call_convention x86_call_convention = {
    .isa = &isa_x86_64,
    .stack_pointer = RSP,
    .frame_pointer = RBP,
    .return_column = RETURN_COLUMN,
    .callee_saved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    .address_mask = UINT64_MAX,
    .stack_effects = stack_effects,
    .call_before = call_before,
    /* These are "mov $15, %rax; syscall", and the same with %eax. */
    .signal_returns = {{.data = (const uint8_t *)"\x48\xc7\xc0\x0f\0\0\0\x0f\x05", .size = 9},
                       {.data = (const uint8_t *)"\xb8\x0f\0\0\0\x0f\x05", .size = 7}},
    .signal_registers_offset = 40,
    .signal_registers =
        REGISTER_LIST(R8, R9, R10, R11, R12, R13, R14, R15, RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP, PROGRAM_COUNTER),
    .perf_registers = REGISTER_LIST(RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, PROGRAM_COUNTER, NONE, NONE, NONE, NONE,
                                    NONE, NONE, NONE, R8, R9, R10, R11, R12, R13, R14, R15),
    .perf_flags = 1 << 9,
    .bytecode_pointer = R13,
    .entered_method = RBX,
    .hotspots_own = REGISTER_LIST(R12, R15),
    .passing_return_addresses = REGISTER_LIST(R13, RAX, RDI),
    .passing_stack_pointers = REGISTER_LIST(R13, RBX, R11),
};
