#include "isa/x86.h"

#include "base/cursor.h"
#include "isa/x86_format.h"
#include "isa/x86_llvm.h"
#include "isa/x86_zydis.h"

static enum flow flow_of(const ZydisDecodedInstruction *info)
{
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return FLOW_JUMP;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return FLOW_STOP;
    default:
        if (info->meta.category == ZYDIS_CATEGORY_RET || info->meta.category == ZYDIS_CATEGORY_SYSRET)
            return FLOW_RETURN;
        return info->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_NEXT;
    }
}

/* Minimal decoding gives no attributes. These prefixes mean something else to other instructions. */
static bool is_repeated_string(const ZydisDecodedInstruction *info)
{
    for (size_t i = 0; info->meta.category == ZYDIS_CATEGORY_STRINGOP && i < info->raw.prefix_count; i++)
        if (info->raw.prefixes[i].value == 0xf2 || info->raw.prefixes[i].value == 0xf3)
            return true;
    return false;
}

/* 3DNow! has its opcode at the end. */
static uint8_t form_length_of(const ZydisDecodedInstruction *info)
{
    if (info->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW)
        return 0;
    if (info->raw.disp.size)
        return info->raw.disp.offset;
    return info->raw.imm[0].size ? info->raw.imm[0].offset : info->length;
}

static struct instruction decode(struct bytes code, uint64_t address)
{
    ZydisDecodedInstruction info;
    if (!x86_decode_minimally(code, &info))
        return x86_decode_new(code, address);
    bool relative = info.raw.imm[0].is_relative;
    return (struct instruction){
        .address = address,
        .target = relative ? address + info.length + info.raw.imm[0].value.u : 0,
        .length = info.length,
        .form_length = form_length_of(&info),
        .flow = (uint8_t)flow_of(&info),
        .has_target = relative,
        .repeats = is_repeated_string(&info),
        .is_padding = info.mnemonic == ZYDIS_MNEMONIC_NOP || info.mnemonic == ZYDIS_MNEMONIC_INT3,
    };
}

static uint64_t indirect_target(struct bytes previous, struct bytes code, uint64_t address)
{
    struct x86_instruction transfer, load;
    if (!x86_decode_fully(code, &transfer) || !transfer.info.operand_count_visible)
        return 0;
    const ZydisDecodedOperand *through = &transfer.operands[0];
    if (through->type == ZYDIS_OPERAND_TYPE_MEMORY && through->mem.base == ZYDIS_REGISTER_RIP)
        return address + transfer.info.length + (uint64_t)through->mem.disp.value;
    bool loaded = through->type == ZYDIS_OPERAND_TYPE_REGISTER && x86_decode_fully(previous, &load) &&
                  load.info.mnemonic == ZYDIS_MNEMONIC_MOV && load.operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                  load.operands[0].reg.value == through->reg.value &&
                  load.operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    return loaded ? load.operands[1].imm.value.u : 0;
}

/* `at` is a ModRM byte that says "rip-relative". An immediate after the distance moves the address, so each likely size
 * is tried. */
static void visit_operand(struct bytes code, size_t at, uint64_t address, reference_visitor *visit, void *context)
{
    uint8_t opcode = code.data[at - 1];
    struct cursor operand = {.data = code.data, .size = code.size, .position = at + 1};
    uint64_t target = address + at + 5 + (uint64_t)(int64_t)(int32_t)cursor_u32(&operand);
    bool is_plain = opcode == 0x8b || opcode == 0x8d || opcode == 0x89;
    bool has_wide = opcode == 0x81 || opcode == 0xc7 || opcode == 0xf7 || opcode == 0x69;
    for (uint64_t size = 0; !operand.failed && size <= (has_wide ? 4U : !is_plain); size += size == 2 ? 2 : 1)
        if (target + size - address >= code.size)
            visit(context, target + size);
}

enum lead { ANYTHING = 1, CALL = 2, LONG_BRANCH = 4, WIDE_CONSTANT = 8, JMPABS = 16 };

/* Two bytes can begin a reference, other than a short branch, only if their entries share a bit. */
// clang-format off
static const uint8_t first_leads[UINT8_MAX + 1] = {
    [0x00] = JMPABS, [0x0f] = LONG_BRANCH, [0x48 ... 0x49] = WIDE_CONSTANT, [0xe8 ... 0xe9] = CALL};
static const uint8_t second_leads[UINT8_MAX + 1] = {
    [0x05] = ANYTHING, [0x0d] = ANYTHING, [0x15] = ANYTHING, [0x1d] = ANYTHING,
    [0x25] = ANYTHING, [0x2d] = ANYTHING, [0x35] = ANYTHING, [0x3d] = ANYTHING,
    [0x80 ... 0x8f] = LONG_BRANCH, [0xa1] = JMPABS, [0xb8 ... 0xbf] = WIDE_CONSTANT};
// clang-format on

static bool may_refer_outside(struct bytes code, size_t at)
{
    /* A short branch leaves the code only from near its ends. */
    return (first_leads[code.data[at]] | ANYTHING) & (second_leads[code.data[at + 1]] | CALL) || at < -INT8_MIN ||
           code.size - at <= INT8_MAX + 2;
}

/* Treats every byte as a possible opcode. A false match names an address that nothing asks about. */
static void scan_references(struct bytes code, uint64_t address, reference_visitor *visit, void *context)
{
    for (size_t at = 0; at + 1 < code.size; at++) {
        if (!may_refer_outside(code, at))
            continue;
        uint8_t opcode = code.data[at], next = code.data[at + 1];
        struct cursor operand = {.data = code.data, .size = code.size, .position = at + 1};
        if ((next & 0xc7) == 0x05)
            visit_operand(code, at + 1, address, visit, context);
        bool long_branch = opcode == 0x0f && (next & 0xf0) == 0x80;
        bool through_slot = opcode == 0xff && (next == 0x15 || next == 0x25);
        bool wide_constant = (opcode & 0xfe) == 0x48 && (next & 0xf8) == 0xb8;
        bool jmpabs = opcode == 0 && next == 0xa1 && at && code.data[at - 1] == 0xd5;
        operand.position += long_branch || through_slot || wide_constant || jmpabs;
        uint64_t target;
        if (opcode == 0xe8 || opcode == 0xe9 || long_branch || through_slot) {
            int64_t distance = (int32_t)cursor_u32(&operand);
            target = address + operand.position + (uint64_t)distance;
        } else if (opcode == 0xeb || (opcode & 0xf0) == 0x70) {
            target = address + at + 2 + (uint64_t)(int8_t)next;
        } else if (wide_constant || jmpabs) {
            target = cursor_u64(&operand);
        } else {
            continue;
        }
        if (!operand.failed && target - address >= code.size)
            visit(context, target);
    }
}

static void scan_constants(struct bytes code, uint64_t address, constant_visitor *visit, void *context)
{
    ZydisDecodedInstruction info;
    for (size_t at = 0; at < code.size;) {
        bool is_decoded = x86_decode_minimally((struct bytes){.data = code.data + at, .size = code.size - at}, &info);
        if (is_decoded && info.raw.imm[0].size >= 32 &&
            (info.mnemonic == ZYDIS_MNEMONIC_MOV || info.mnemonic == ZYDIS_MNEMONIC_CMP))
            visit(context, address + at,
                  info.raw.imm[0].size == 32 ? (uint32_t)info.raw.imm[0].value.u : info.raw.imm[0].value.u);
        at += is_decoded ? info.length : 1;
    }
}

const struct isa isa_x86_64 = {.scan_constants = scan_constants,
                               .name = "x86_64",
                               .decode = decode,
                               .format = x86_format,
                               .indirect_target = indirect_target,
                               .scan_references = scan_references,
                               .needs_llvm = x86_may_be_new,
                               .lookback = 1};
