#include "isa/x86_operation.h"

#include "base/memory.h"
#include "base/text.h"
#include "isa/x86_zydis.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R12 = 12, R15 = 15 };

static uint8_t number_of(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return (uint8_t)(whole - ZYDIS_REGISTER_RAX);
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
        return (uint8_t)(REGISTER_VECTOR + whole - ZYDIS_REGISTER_ZMM0);
    return NO_REGISTER;
}

static void add_register(struct operation *operation, const ZydisDecodedOperand *operand)
{
    uint8_t number = number_of(operand->reg.value);
    bool is_hidden = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    if (number == NO_REGISTER || (is_hidden && number == RSP))
        return;
    if (operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE)) {
        operation_add_input(operation, number);
        operation->reads |= UINT64_C(1) << number;
    }
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    if (operation->result == NO_REGISTER)
        operation->result = number;
    else
        operation->clobbers |= UINT64_C(1) << number;
}

static void add_memory(struct operation *operation, const ZydisDecodedOperand *operand, uint64_t next_address)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    bool is_relative = memory->base == ZYDIS_REGISTER_RIP;
    if (operation->memory.scale)
        return;
    operation->memory = (struct memory_operand){
        .displacement = (int64_t)((uint64_t)memory->disp.value + (is_relative ? next_address : 0)),
        .base = number_of(memory->base),
        .index = number_of(memory->index),
        .scale = MAX(memory->scale, 1),
        .size = (uint8_t)MIN(operand->size / 8, UINT8_MAX),
        .reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .is_pc_relative = is_relative,
    };
}

static enum condition condition_of(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_JZ:
        return IF_EQUAL;
    case ZYDIS_MNEMONIC_JNZ:
        return IF_DIFFERENT;
    case ZYDIS_MNEMONIC_JNB:
    case ZYDIS_MNEMONIC_JNBE:
        return IF_UNSIGNED_ABOVE;
    case ZYDIS_MNEMONIC_JB:
    case ZYDIS_MNEMONIC_JBE:
        return IF_UNSIGNED_BELOW;
    default:
        return IF_OTHER;
    }
}

static void describe_addition(struct operation *operation, ZydisMnemonic mnemonic)
{
    bool subtracts = mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_DEC;
    bool is_by_one = mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC;
    if (operation_accesses_memory(operation) || (subtracts && operation->inputs[1] != NO_REGISTER))
        return;
    int64_t amount = is_by_one ? 1 : operation->constant;
    operation->verb = VERB_ADDRESS;
    operation->memory = (struct memory_operand){.displacement = subtracts ? -amount : amount,
                                                .base = operation->inputs[0],
                                                .index = operation->inputs[1],
                                                .scale = 1};
}

static bool is_plain_move(const struct x86_instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    bool is_widening = info->mnemonic == ZYDIS_MNEMONIC_MOVZX || info->mnemonic == ZYDIS_MNEMONIC_MOVSX;
    bool is_masked = info->avx.mask.reg > ZYDIS_REGISTER_K0;
    return info->mnemonic == ZYDIS_MNEMONIC_CDQE ||
           (info->meta.category == ZYDIS_CATEGORY_DATAXFER && info->mnemonic != ZYDIS_MNEMONIC_XCHG &&
            info->mnemonic != ZYDIS_MNEMONIC_BSWAP && !is_masked &&
            !(is_widening && instruction->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER));
}

static bool is_division(ZydisMnemonic mnemonic)
{
    const char *name = ZydisMnemonicGetString(mnemonic);
    name += *name == 'v' || *name == 'f';
    name += *name == 'i';
    return strncmp(name, "div", 3) == 0;
}

static void find_verb(struct operation *operation, const struct x86_instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        describe_addition(operation, info->mnemonic);
        break;
    case ZYDIS_MNEMONIC_LEA:
        operation->verb = VERB_ADDRESS;
        break;
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_SHR:
        if (operation->has_constant && !operation_accesses_memory(operation))
            operation->verb = info->mnemonic == ZYDIS_MNEMONIC_SHL ? VERB_SHIFT_LEFT : VERB_SHIFT_RIGHT;
        break;
    case ZYDIS_MNEMONIC_XOR:
        operation->verb = VERB_XOR;
        break;
    case ZYDIS_MNEMONIC_CMP:
        operation->verb = VERB_COMPARE;
        break;
    case ZYDIS_MNEMONIC_TEST:
        operation->verb = VERB_TEST;
        break;
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_LFENCE:
    case ZYDIS_MNEMONIC_SFENCE:
        operation->verb = VERB_FENCE;
        break;
    case ZYDIS_MNEMONIC_PUSH:
        operation->verb = VERB_STORE;
        operation->memory = (struct memory_operand){
            .displacement = -8, .base = RSP, .index = NO_REGISTER, .scale = 1, .size = 8, .writes = true, .step = -8};
        break;
    case ZYDIS_MNEMONIC_POP:
        operation->verb = VERB_COPY;
        operation->memory = (struct memory_operand){
            .displacement = 0, .base = RSP, .index = NO_REGISTER, .scale = 1, .size = 8, .reads = true, .step = 8};
        break;
    default:
        if (is_plain_move(instruction))
            operation->verb = operation->memory.writes ? VERB_STORE : VERB_COPY;
        else if (is_division(info->mnemonic))
            operation->verb = VERB_DIVIDE;
        else if (info->meta.category == ZYDIS_CATEGORY_PREFETCH || info->meta.category == ZYDIS_CATEGORY_PREFETCHWT1)
            operation->verb = VERB_PREFETCH;
    }
}

/* Scalar code uses whole registers too: to copy, clear, negate and convert. That is not work on several lanes. */
static uint16_t vector_bits_of(const struct operation *operation, const struct x86_instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    const char *name = ZydisMnemonicGetString(info->mnemonic), *end = name + strlen(name);
    uint16_t bits = 0;
    bool is_packed = true;
    for (size_t i = 0; i < info->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            is_packed &= !operation->memory.is_pc_relative;
        else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && number_of(operand->reg.value) / REGISTER_VECTOR == 1)
            bits = MAX(bits, ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value));
    }
    if (operation_accesses_memory(operation) && operation->memory.size >= 16)
        return is_packed ? bits : 0;
    name += *name == 'v';
    bool is_scalar_helper =
        info->meta.category == ZYDIS_CATEGORY_LOGICAL || info->meta.category == ZYDIS_CATEGORY_LOGICAL_FP ||
        info->meta.category == ZYDIS_CATEGORY_CONVERT || info->meta.category == ZYDIS_CATEGORY_DATAXFER ||
        info->meta.category == ZYDIS_CATEGORY_BROADCAST || strstr(name, "blend") || strstr(name, "unpck") ||
        strstr(name, "shuf") || strstr(name, "insr") || strstr(name, "extr") || strstr(name, "insert") ||
        strstr(name, "ternlog") || operation->inputs[0] == operation->inputs[1];
    return !is_scalar_helper && (*name == 'p' || end[-2] == 'p') ? bits : 0;
}

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    /* This runs some forty times for each instruction, and the first letter nearly always settles it. */
    while (*prefixes && (**prefixes != *name || !text_starts_with(name, *prefixes)))
        prefixes++;
    return *prefixes;
}
#define STARTS_WITH(name, ...) starts_with_any(name, (const char *const[]){__VA_ARGS__, NULL})

static enum effort effort_of(const struct operation *operation, const ZydisDecodedInstruction *info)
{
    const char *name = ZydisMnemonicGetString(info->mnemonic);
    name += *name == 'v';
    bool gives_vector = operation->result / REGISTER_VECTOR == 1;
    bool crosses = operation->result != NO_REGISTER &&
                   (gives_vector ? operation->reads & UINT32_MAX : operation->reads >> REGISTER_VECTOR);
    if (operation->verb == VERB_DIVIDE || STARTS_WITH(name, "sqrt", "fsqrt"))
        return EFFORT_DIVIDE;
    if (STARTS_WITH(name, "mulp", "muls", "fmul", "fmadd", "fmsub", "fnm", "rcp", "rsqrt", "aes", "pclmul"))
        return EFFORT_FLOAT_MULTIPLY;
    if (STARTS_WITH(name, "addp", "adds", "subp", "subs", "min", "max", "hadd", "round", "rndscale", "fadd", "fsub"))
        return EFFORT_FLOAT_ADD;
    if (STARTS_WITH(name, "imul", "mul", "pmul", "pmadd", "popcnt", "lzcnt", "tzcnt", "bsf", "bsr", "crc32", "pdep",
                    "pext"))
        return EFFORT_MULTIPLY;
    return crosses || STARTS_WITH(name, "cvt", "perm", "extract", "insert") ? EFFORT_CONVERT : EFFORT_SIMPLE;
}

/* Processors know that these give a constant, and so do not wait for the register. */
static bool ignores_input(const struct operation *operation, const ZydisDecodedInstruction *info)
{
    const char *name = ZydisMnemonicGetString(info->mnemonic);
    name += *name == 'v';
    return operation->inputs[0] == operation->inputs[1] && STARTS_WITH(name, "xor", "pxor", "sub", "psub", "pcmpeq");
}

static void describe_special_cases(struct operation *operation, const ZydisDecodedInstruction *info)
{
    const struct memory_operand *memory = &operation->memory;
    if (operation->verb == VERB_XOR && operation->inputs[0] == operation->inputs[1] &&
        operation->result != NO_REGISTER) {
        operation->verb = VERB_COPY;
        operation->has_constant = true;
        operation->inputs[0] = operation->inputs[1] = NO_REGISTER;
    }
    /* A load or a merge into part of a register reads it, in Zydis's eyes. */
    if (operation->verb == VERB_COPY && (memory->reads || operation->inputs[1] != NO_REGISTER)) {
        operation->inputs[0] = memory->reads ? NO_REGISTER : operation->inputs[1];
        operation->inputs[1] = NO_REGISTER;
        operation->reads = memory->reads ? 0 : operation->reads;
    }
    operation->is_atomic =
        info->attributes & ZYDIS_ATTRIB_HAS_LOCK || (info->mnemonic == ZYDIS_MNEMONIC_XCHG && memory->writes);
    /* Compilers fence with a locked instruction that changes nothing on the stack, since that is faster than mfence. */
    if (operation->is_atomic && memory->base == RSP && operation->has_constant && !operation->constant &&
        (info->mnemonic == ZYDIS_MNEMONIC_ADD || info->mnemonic == ZYDIS_MNEMONIC_OR)) {
        operation->verb = VERB_FENCE;
        operation->is_atomic = false;
    }
    if (operation->verb == VERB_FENCE || operation->verb == VERB_PREFETCH)
        operation->memory.reads = operation->memory.writes = false;
}

static struct operation describe(struct bytes code, uint64_t address)
{
    struct operation operation = NO_OPERATION;
    struct x86_instruction instruction;
    const ZydisDecodedInstruction *info = &instruction.info;
    if (!x86_decode_fully(code, &instruction) || info->mnemonic == ZYDIS_MNEMONIC_NOP)
        return operation;
    bool is_transfer = info->meta.category == ZYDIS_CATEGORY_CALL || info->meta.category == ZYDIS_CATEGORY_RET;
    for (size_t i = 0; i < (is_transfer ? info->operand_count_visible : info->operand_count); i++) {
        const ZydisDecodedOperand *operand = &instruction.operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            add_register(&operation, operand);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            add_memory(&operation, operand, address + info->length);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !operand->imm.is_relative) {
            operation.has_constant = true;
            operation.constant = operand->imm.value.s;
        }
    }
    const ZydisAccessedFlags *flags = info->cpu_flags;
    operation.sets_flags = flags && (flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
    operation.reads_flags = flags && flags->tested;
    operation.condition = (uint8_t)condition_of(info->mnemonic);
    /* Compilers add with either, as the registers fall. */
    operation.opcode = info->mnemonic == ZYDIS_MNEMONIC_LEA ? ZYDIS_MNEMONIC_ADD : info->mnemonic;
    find_verb(&operation, &instruction);
    operation.reads = ignores_input(&operation, info) ? 0 : operation.reads;
    operation.effort = (uint8_t)effort_of(&operation, info);
    describe_special_cases(&operation, info);
    operation.vector_bits = vector_bits_of(&operation, &instruction);
    return operation;
}

const struct semantics x86_semantics = {
    .describe = describe,
    .stack_pointer = RSP,
    .call_result = RAX,
    .frame_pointer = NO_REGISTER,
    .callee_saved = 1 << RBX | 1 << RBP | 0xf << R12,
    .thread = R15,
    .heap_base = R12,
    .inline_cache = RAX,
    .java_arguments = {RSI, RDX, RCX, R8, R9, RDI},
    .java_argument_count = 6,
};
