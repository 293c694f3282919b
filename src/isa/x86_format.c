#include "isa/x86_format.h"

#include "base/memory.h"
#include "isa/x86_llvm.h"
#include "isa/x86_mnemonic.h"

#include <inttypes.h>
#include <stdio.h>

struct printer {
    const struct x86_instruction *instruction;
    uint64_t address;
    bool att;
    char *at, *end;
};

PRINTF_LIKE(2, 3) static void print(struct printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(printer->at, (size_t)(printer->end - printer->at), format, arguments);
    va_end(arguments);
    printer->at += MIN(MAX(length, 0), printer->end - printer->at - 1);
}

static void print_register(struct printer *printer, ZydisRegister reg)
{
    print(printer, "%s", printer->att ? "%" : "");
    if (ZydisRegisterGetClass(reg) == ZYDIS_REGCLASS_X87)
        print(printer, "st(%d)", ZydisRegisterGetId(reg));
    else
        print(printer, "%s", ZydisRegisterGetString(reg));
}

static void print_displacement(struct printer *printer, int64_t value, const char *plus)
{
    print(printer, "%s0x%" PRIx64, value < 0 ? "-" : plus, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static void print_att_address(struct printer *printer, const ZydisDecodedOperandMem *memory)
{
    if (memory->disp.has_displacement)
        print_displacement(printer, memory->disp.value, "");
    print(printer, "(");
    if (memory->base)
        print_register(printer, memory->base);
    if (memory->index) {
        print(printer, ",");
        print_register(printer, memory->index);
        print(printer, ",%d", memory->scale);
    }
    print(printer, ")");
}

static void print_intel_address(struct printer *printer, const ZydisDecodedOperandMem *memory)
{
    print(printer, "[%s", memory->base ? ZydisRegisterGetString(memory->base) : "");
    if (memory->index)
        print(printer, "%s%s*%d", memory->base ? "+" : "", ZydisRegisterGetString(memory->index), memory->scale);
    if (memory->disp.has_displacement)
        print_displacement(printer, memory->disp.value, "+");
    print(printer, "]");
}

static void print_intel_size(struct printer *printer, const ZydisDecodedOperand *operand)
{
    static const char *const by_bytes[] = {
        [1] = "BYTE",   [2] = "WORD",     [4] = "DWORD",    [6] = "FWORD",   [8] = "QWORD",
        [10] = "TBYTE", [16] = "XMMWORD", [32] = "YMMWORD", [64] = "ZMMWORD"};
    size_t bytes = operand->size / 8;
    ZydisInstructionCategory category = printer->instruction->info.meta.category;
    if (category == ZYDIS_CATEGORY_PREFETCH || category == ZYDIS_CATEGORY_CLFLUSHOPT ||
        category == ZYDIS_CATEGORY_CLWB || printer->instruction->info.mnemonic == ZYDIS_MNEMONIC_CLFLUSH)
        bytes = 1;
    if (operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN && bytes < COUNT_OF(by_bytes) && by_bytes[bytes])
        print(printer, "%s PTR ", by_bytes[bytes]);
}

static void print_memory(struct printer *printer, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedInstruction *info = &printer->instruction->info;
    const ZydisDecodedOperandMem *memory = &operand->mem;
    bool absolute = !memory->base && !memory->index;
    if (!printer->att)
        print_intel_size(printer, operand);
    if (memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS || (absolute && !printer->att)) {
        print_register(printer, memory->segment);
        print(printer, ":");
    }
    if (absolute)
        print(printer, "0x%" PRIx64, (uint64_t)memory->disp.value);
    else if (printer->att)
        print_att_address(printer, memory);
    else
        print_intel_address(printer, memory);
    if (info->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID && !info->avx.broadcast.is_static && operand->size)
        print(printer, "{1to%d}", 1 << (info->avx.broadcast.mode - ZYDIS_BROADCAST_MODE_1_TO_2 + 1));
}

static void print_immediate(struct printer *printer, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedInstruction *info = &printer->instruction->info;
    uint64_t value = operand->imm.value.u;
    if (operand->imm.is_relative) {
        print(printer, "0x%" PRIx64, printer->address + info->length + value);
        return;
    }
    if (operand->imm.is_signed && info->operand_width < 64)
        value &= (UINT64_C(1) << info->operand_width) - 1;
    print(printer, "%s0x%" PRIx64, printer->att ? "$" : "", value);
}

static void print_operand(struct printer *printer, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedInstruction *info = &printer->instruction->info;
    bool transfer = info->mnemonic == ZYDIS_MNEMONIC_CALL || info->mnemonic == ZYDIS_MNEMONIC_JMP;
    if (printer->att && transfer && operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        print(printer, "*");
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        print_register(printer, operand->reg.value);
    else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        print_memory(printer, operand);
    else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        print_immediate(printer, operand);
    if (operand->id == 0 && info->avx.mask.reg > ZYDIS_REGISTER_K0) {
        bool zeroes = info->raw.evex.z;
        print(printer, "{");
        print_register(printer, info->avx.mask.reg);
        print(printer, zeroes ? "}{z}" : "}");
    }
}

static const char *rounding_of(const ZydisDecodedInstruction *info)
{
    static const char *const modes[] = {[ZYDIS_ROUNDING_MODE_RN] = "{rn-sae}",
                                        [ZYDIS_ROUNDING_MODE_RD] = "{rd-sae}",
                                        [ZYDIS_ROUNDING_MODE_RU] = "{ru-sae}",
                                        [ZYDIS_ROUNDING_MODE_RZ] = "{rz-sae}"};
    if (info->avx.rounding.mode != ZYDIS_ROUNDING_MODE_INVALID)
        return modes[info->avx.rounding.mode];
    return info->avx.has_sae ? "{sae}" : NULL;
}

/* Lists the operands to show, in Intel's order. NULL stands for the rounding mode. */
static size_t shown_operands(const struct x86_instruction *instruction, bool drop_last,
                             const ZydisDecodedOperand **shown)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    size_t visible = info->operand_count_visible - drop_last, count = 0;
    bool rounding_due = rounding_of(info);
    if (info->mnemonic == ZYDIS_MNEMONIC_NOP)
        visible = MIN(visible, 1);
    for (size_t i = 0; i < visible; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK)
            continue;
        bool integer_source = i > 0 && operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                              operand->reg.value >= ZYDIS_REGISTER_EAX && operand->reg.value <= ZYDIS_REGISTER_R15;
        if (rounding_due && (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE || integer_source)) {
            shown[count++] = NULL;
            rounding_due = false;
        }
        shown[count++] = operand;
    }
    if (rounding_due)
        shown[count++] = NULL;
    return count;
}

static void print_prefixes(struct printer *printer)
{
    static const struct {
        ZydisInstructionAttributes attribute;
        const char *name;
    } prefixes[] = {
        {.attribute = ZYDIS_ATTRIB_HAS_XACQUIRE, .name = "xacquire"},
        {.attribute = ZYDIS_ATTRIB_HAS_XRELEASE, .name = "xrelease"},
        {.attribute = ZYDIS_ATTRIB_HAS_LOCK, .name = "lock"},
        {.attribute = ZYDIS_ATTRIB_HAS_REP, .name = "rep"},
        {.attribute = ZYDIS_ATTRIB_HAS_REPE, .name = "repz"},
        {.attribute = ZYDIS_ATTRIB_HAS_REPNE, .name = "repnz"},
        {.attribute = ZYDIS_ATTRIB_HAS_BND, .name = "bnd"},
        {.attribute = ZYDIS_ATTRIB_HAS_NOTRACK, .name = "notrack"},
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (printer->instruction->info.attributes & prefixes[i].attribute)
            print(printer, "%s ", prefixes[i].name);
}

bool x86_format(struct bytes code, uint64_t address, enum syntax syntax, struct instruction_text *text)
{
    struct x86_instruction instruction;
    if (!x86_decode_fully(code, &instruction))
        return x86_format_new(code, address, syntax, text);
    struct printer printer = {.instruction = &instruction,
                              .address = address,
                              .att = syntax == SYNTAX_ATT,
                              .at = text->mnemonic,
                              .end = text->mnemonic + sizeof text->mnemonic};
    print_prefixes(&printer);
    bool drop_last = x86_mnemonic(&instruction, syntax, printer.at, (size_t)(printer.end - printer.at));

    printer.at = text->operands;
    printer.end = text->operands + sizeof text->operands;
    *printer.at = 0;
    const ZydisDecodedOperand *shown[ZYDIS_MAX_OPERAND_COUNT + 1];
    size_t count = shown_operands(&instruction, drop_last, shown);
    bool reversed = printer.att && instruction.info.mnemonic != ZYDIS_MNEMONIC_ENTER;
    for (size_t i = 0; i < count; i++) {
        const ZydisDecodedOperand *operand = shown[reversed ? count - 1 - i : i];
        print(&printer, "%s", i ? "," : "");
        if (operand)
            print_operand(&printer, operand);
        else
            print(&printer, "%s", rounding_of(&instruction.info));
    }
    return true;
}
