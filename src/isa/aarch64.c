/* The encodings are from the "A64 Instruction Set Encoding" chapter of Arm's Architecture Reference Manual. */
#include "isa/aarch64.h"

#include "base/memory.h"
#include "isa/llvm.h"

#include <inttypes.h>
#include <stdio.h>

#define NOP UINT32_C(0xd503201f)

enum { WORD = 4, LOOKBACK = 6, PAGE = 4096 };

static uint64_t signed_bits(uint32_t word, int high, int low)
{
    uint64_t sign = UINT64_C(1) << (high - low);
    return (aarch64_bits(word, high, low) ^ sign) - sign;
}

enum flow aarch64_flow(uint32_t word)
{
    static const struct {
        uint32_t mask, value;
        enum flow flow;
    } kinds[] = {
        {0xfc000000, 0x14000000, FLOW_JUMP},   /* b */
        {0xfc000000, 0x94000000, FLOW_CALL},   /* bl */
        {0xff00000e, 0x5400000e, FLOW_JUMP},   /* b.al, b.nv */
        {0xff000000, 0x54000000, FLOW_BRANCH}, /* b.cond, bc.cond */
        {0x7c000000, 0x34000000, FLOW_BRANCH}, /* cbz, cbnz, tbz, tbnz */
        {0xfefff000, 0xd61f0000, FLOW_JUMP},   /* br, and with pointer authentication */
        {0xfefff000, 0xd63f0000, FLOW_CALL},   /* blr, likewise */
        {0xfffff000, 0xd65f0000, FLOW_RETURN}, /* ret, likewise */
        {0xffdff000, 0xd69f0000, FLOW_RETURN}, /* eret, drps */
        {0xffc0001f, 0x5500001f, FLOW_RETURN}, /* retaasppc, retabsppc */
        {0xffe0001f, 0xd4200000, FLOW_STOP},   /* brk */
        {0xffe0001f, 0xd4400000, FLOW_STOP},   /* hlt */
        {0xffe0001c, 0xd4a00000, FLOW_STOP},   /* dcps, which is HotSpot's "stop" */
        {0xffff0000, 0x00000000, FLOW_STOP},   /* udf */
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((word & kinds[i].mask) == kinds[i].value)
            return kinds[i].flow;
    return FLOW_NEXT;
}

static bool branch_target(uint32_t word, uint64_t address, uint64_t *target)
{
    if ((word & 0x7c000000) == 0x14000000)
        *target = address + signed_bits(word, 25, 0) * WORD;
    else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
        *target = address + signed_bits(word, 23, 5) * WORD;
    else if ((word & 0x7e000000) == 0x36000000)
        *target = address + signed_bits(word, 18, 5) * WORD;
    else
        return false;
    return true;
}

bool aarch64_relative_address(uint32_t word, uint64_t address, uint64_t *result)
{
    uint64_t distance = signed_bits(word, 23, 5) * WORD;
    if ((word & 0x9f000000) == 0x10000000)
        *result = address + distance + aarch64_bits(word, 30, 29);
    else if ((word & 0x9f000000) == 0x90000000)
        *result = (address / PAGE + distance + aarch64_bits(word, 30, 29)) * PAGE;
    else if ((word & 0x3b000000) == 0x18000000)
        *result = address + distance;
    else
        return branch_target(word, address, result);
    return true;
}

static struct instruction decode(struct bytes code, uint64_t address)
{
    struct instruction instruction = {.address = address, .length = (uint8_t)MIN(code.size, WORD - address % WORD)};
    if (instruction.length < WORD) {
        instruction.flow = FLOW_DATA;
        return instruction;
    }
    uint32_t word = aarch64_word(code, 0);
    instruction.flow = (uint8_t)aarch64_flow(word);
    instruction.has_target = branch_target(word, address, &instruction.target);
    instruction.is_padding = word == NOP || !word;
    return instruction;
}

/* LLVM writes an address as a distance, in the last operand. */
static void make_address_absolute(uint32_t word, uint64_t address, struct instruction_text *text)
{
    char *last = strrchr(text->operands, '#');
    uint64_t absolute;
    if (last && aarch64_relative_address(word, address, &absolute))
        snprintf(last, sizeof text->operands - (size_t)(last - text->operands), "0x%" PRIx64, absolute);
}

static bool format(struct bytes code, uint64_t address, enum syntax syntax, struct instruction_text *text)
{
    if (code.size < WORD)
        return false;
    uint32_t word = aarch64_word(code, 0);
    char line[sizeof *text];
    if (!llvm_disassemble(LLVM_AARCH64, code, line, sizeof line))
        snprintf(line, sizeof line, ".inst\t0x%08" PRIx32, word);
    int length = (int)strcspn(line, "\t ");
    const char *operands = line + length + strspn(line + length, "\t ");
    snprintf(text->mnemonic, sizeof text->mnemonic, "%.*s", length, line);
    snprintf(text->operands, sizeof text->operands, "%.*s", (int)sizeof text->operands - 1, operands);
    for (char *tab; (tab = strchr(text->operands, '\t'));)
        *tab = ' ';
    make_address_absolute(word, address, text);
    return true;
}

static void scan_references(struct bytes code, uint64_t address, reference_visitor *visit, void *context)
{
    for (size_t at = -address % WORD; at + WORD <= code.size; at += WORD) {
        uint32_t word = aarch64_word(code, at);
        uint64_t target = 0;
        if (!branch_target(word, address + at, &target) && (word & 0xfe000000) == 0xd6000000) {
            size_t before = MIN(at / WORD, LOOKBACK) * WORD;
            target = aarch64_indirect_target((struct bytes){code.data + at - before, before},
                                             (struct bytes){code.data + at, WORD}, address + at);
        }
        if (target && target - address >= code.size)
            visit(context, target);
    }
}

static bool needs_llvm(struct bytes code)
{
    return code.size >= WORD;
}

const struct isa isa_aarch64 = {"aarch64",       decode,     format,  aarch64_indirect_target,
                                scan_references, needs_llvm, LOOKBACK};
