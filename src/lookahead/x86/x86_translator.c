#include "lookahead/x86/x86_translator.h"

#include "lookahead/x86/x86_vectors.h"

enum { DIRECTION_FLAG = 1 << 10 };

static unsigned flags_in(uint64_t bits)
{
    return (bits & ZYDIS_CPUFLAG_CF ? FLAG_CARRY : 0U) | (bits & ZYDIS_CPUFLAG_PF ? FLAG_PARITY : 0U) |
           (bits & ZYDIS_CPUFLAG_ZF ? FLAG_ZERO : 0U) | (bits & ZYDIS_CPUFLAG_SF ? FLAG_SIGN : 0U) |
           (bits & ZYDIS_CPUFLAG_OF ? FLAG_OVERFLOW : 0U);
}

static bool read_flags(uint64_t bits, struct slot *flags)
{
    *flags = slot_known(flags_in(bits));
    return !(bits & DIRECTION_FLAG);
}

static uint8_t forget_vector(struct translation *out, uint8_t vector)
{
    return emit(out, (struct micro_op){.kind = OP_VECTOR_FORGET, .size = VECTOR_SIZE, .to = vector});
}

static void forget_memory(struct x86_context *context, const ZydisDecodedOperand *operand)
{
    struct translation *out = context->out;
    if (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM || !x86_size(operand))
        return;
    struct address_parts address = x86_address(context, operand);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
        emit_access(out, OP_LOAD_VECTOR, MIN(x86_size(operand), VECTOR_SIZE), NEW, address, 0);
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    uint8_t unknown = forget_vector(out, NEW);
    for (unsigned done = 0; done < x86_size(operand); done += VECTOR_SIZE, address.displacement += VECTOR_SIZE)
        emit_access(out, OP_STORE_VECTOR, MIN(x86_size(operand) - done, VECTOR_SIZE), unknown, address,
                    done || out->loads ? ACCESS_IS_SECONDARY : 0);
}

/* Zydis lists all that an instruction writes, so one with no translation of its own makes just that unknown. */
static void forget_results(struct x86_context *context, const struct x86_instruction *instruction)
{
    const ZydisDecodedOperand *end = instruction->operands + instruction->info.operand_count;
    for (const ZydisDecodedOperand *operand = instruction->operands; operand < end; operand++)
        if (x86_is_memory(operand))
            forget_memory(context, operand);
    for (const ZydisDecodedOperand *operand = instruction->operands; operand < end; operand++) {
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        if (x86_is_vector(operand))
            forget_vector(context->out, x86_vector_number(operand->reg.value));
        else if (x86_slot(operand->reg.value))
            emit_forget(context->out, x86_slot(operand->reg.value), UINT64_MAX);
    }
    const ZydisAccessedFlags *flags = instruction->info.cpu_flags;
    unsigned changed = flags ? flags_in(flags->modified | flags->set_0 | flags->set_1 | flags->undefined) : 0;
    if (changed)
        emit_forget(context->out, SLOT_FLAGS, changed);
}

/* These change more than Zydis lists, or what the interpreter does not follow. */
static bool is_unsupported(const struct x86_instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    for (const ZydisDecodedOperand *operand = instruction->operands;
         operand < instruction->operands + info->operand_count; operand++) {
        bool is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        if (x86_is_memory(operand) && is_written &&
            (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM ||
             !operand->size))
            return true;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && is_written &&
            (ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_IP ||
             ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_SEGMENT))
            return true;
    }
    switch (info->meta.category) {
    case ZYDIS_CATEGORY_XSAVE:
    case ZYDIS_CATEGORY_XSAVEOPT:
        return info->mnemonic != ZYDIS_MNEMONIC_XGETBV;
    case ZYDIS_CATEGORY_SYSTEM:
        return info->mnemonic != ZYDIS_MNEMONIC_RDTSC && info->mnemonic != ZYDIS_MNEMONIC_RDTSCP;
    case ZYDIS_CATEGORY_RDWRFSGS:
    case ZYDIS_CATEGORY_AMX_TILE:
    case ZYDIS_CATEGORY_CLZERO:
    case ZYDIS_CATEGORY_STRINGOP:
    case ZYDIS_CATEGORY_POP:
    case ZYDIS_CATEGORY_KEYLOCKER_WIDE:
        return true;
    default:
        return info->mnemonic == ZYDIS_MNEMONIC_STD || info->mnemonic == ZYDIS_MNEMONIC_FXRSTOR ||
               info->mnemonic == ZYDIS_MNEMONIC_FXRSTOR64 || info->mnemonic == ZYDIS_MNEMONIC_XLAT ||
               info->mnemonic == ZYDIS_MNEMONIC_VP2INTERSECTD || info->mnemonic == ZYDIS_MNEMONIC_VP2INTERSECTQ;
    }
}

static bool translate_special(struct x86_context *context)
{
    struct translation *out = context->out;
    ZydisMnemonic mnemonic = context->info->mnemonic;
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_INT:
        emit_stop(out, WALK_SYSTEM_CALL);
        return true;
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        emit_stop(out, WALK_TRAP);
        return true;
    case ZYDIS_MNEMONIC_VZEROUPPER:
    case ZYDIS_MNEMONIC_VZEROALL:
        for (uint8_t vector = 0; vector < 16; vector++)
            emit_vector_result(out, XMM_SIZE, vector, mnemonic == ZYDIS_MNEMONIC_VZEROALL ? VECTOR_ZERO : vector,
                               false);
        return true;
    case ZYDIS_MNEMONIC_LDMXCSR:
    case ZYDIS_MNEMONIC_VLDMXCSR:
        emit_forget(out, SLOT_FLOAT_MODE, UINT64_MAX);
        return true;
    default:
        return mnemonic == ZYDIS_MNEMONIC_NOP || context->info->meta.category == ZYDIS_CATEGORY_PREFETCH;
    }
}

static bool translate_by_operands(struct x86_context *context)
{
    bool has_vector = false, has_mask = false;
    for (size_t i = 0; i < context->count; i++) {
        const ZydisDecodedOperand *operand = context->operands[i];
        bool is_register = operand->type == ZYDIS_OPERAND_TYPE_REGISTER;
        has_vector |= x86_is_vector(operand);
        has_mask |= is_register && x86_slot(operand->reg.value) >= SLOT_MASKS;
        if (is_register && !x86_is_vector(operand) && !x86_slot(operand->reg.value))
            return false;
    }
    if (has_vector)
        return x86_translate_vector_move(context) || x86_translate_vector_math(context) ||
               x86_translate_float(context) || x86_translate_shuffle(context);
    if (has_mask)
        return x86_translate_mask(context);
    return x86_translate_integer(context) || x86_translate_flow(context) || x86_translate_bits(context) ||
           x86_translate_string(context);
}

static void translate(struct translation *out, struct bytes code)
{
    struct x86_instruction instruction;
    if (!x86_decode_fully(code, &instruction)) {
        out->length = 1;
        emit_stop(out, WALK_UNSUPPORTED);
        return;
    }
    out->length = instruction.info.length;
    struct x86_context context = {.out = out, .info = &instruction.info, .next = out->site->address + out->length};
    for (size_t i = 0; i < instruction.info.operand_count_visible; i++)
        if (instruction.operands[i].encoding != ZYDIS_OPERAND_ENCODING_MASK)
            context.operands[context.count++] = &instruction.operands[i];
    if (translate_special(&context) || translate_by_operands(&context))
        return;
    if (is_unsupported(&instruction))
        emit_stop(out, WALK_UNSUPPORTED);
    else
        forget_results(&context, &instruction);
}

static const uint8_t clock_reading[] = {
    0x0f, 0x31,             /* rdtsc */
    0x48, 0x89, 0x06,       /* mov %rax,(%rsi) */
    0x48, 0x89, 0x46, 0x08, /* mov %rax,8(%rsi) */
    0x31, 0xc0,             /* xor %eax,%eax */
    0xc3,                   /* ret */
};

const struct translator x86_translator = {.clock_reading = {.data = clock_reading, .size = sizeof clock_reading},
                                          .translate = translate,
                                          .read_flags = read_flags,
                                          .java_receiver = RSI};
