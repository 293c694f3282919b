#include "isa/aarch64.h"

#include "base/memory.h"
#include "isa/aarch64_encoding.h"
#include "isa/aarch64_targets.h"
#include "isa/llvm.h"

#include <inttypes.h>
#include <stdio.h>

#define NOP UINT32_C(0xd503201f)
/* HotSpot keeps data after a call in these, which write to the zero register. */
#define MOVK_TO_ZERO UINT32_C(0xf280001f)
#define MOVK_MASK UINT32_C(0xffe0001f)

enum { WORD = AARCH64_INSTRUCTION_SIZE, LOOKBACK = 6 };

static struct instruction decode(struct bytes code, uint64_t address)
{
    struct instruction instruction = {.address = address, .length = (uint8_t)MIN(code.size, WORD - address % WORD)};
    if (instruction.length < WORD) {
        instruction.flow = FLOW_DATA;
        return instruction;
    }
    uint32_t word = aarch64_word(code, 0);
    instruction.flow = (uint8_t)aarch64_flow(word);
    instruction.has_target = aarch64_branch_target(word, address, &instruction.target);
    instruction.is_padding = word == NOP || !word || (word & MOVK_MASK) == MOVK_TO_ZERO;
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
        if (!aarch64_branch_target(word, address + at, &target) && (word & 0xfe000000) == 0xd6000000) {
            size_t before = MIN(at / WORD, LOOKBACK) * WORD;
            target = aarch64_indirect_target((struct bytes){.data = code.data + at - before, .size = before},
                                             (struct bytes){.data = code.data + at, .size = WORD}, address + at);
        }
        if (target && target - address >= code.size)
            visit(context, target);
    }
}

static bool needs_llvm(struct bytes code)
{
    return code.size >= WORD;
}

/* A constant is a movz, and then a movk into the same register for each further part. */
static void scan_constants(struct bytes code, uint64_t address, constant_visitor *visit, void *context)
{
    enum { MOVZ = 0x52800000, MOVK = 0x72800000, OPCODE = 0x7f800000, REGISTER = 31 };
    uint64_t value = 0;
    uint32_t building = 0;
    for (size_t at = 0; at + AARCH64_INSTRUCTION_SIZE <= code.size; at += AARCH64_INSTRUCTION_SIZE) {
        uint32_t word = aarch64_word(code, at), position = 16 * aarch64_bits(word, 22, 21);
        bool goes_on = building && (word & (OPCODE | REGISTER)) == building;
        if (building && !goes_on)
            visit(context, address + at - AARCH64_INSTRUCTION_SIZE, value);
        building = goes_on || (word & OPCODE) == MOVZ ? MOVK | (word & REGISTER) : 0;
        value = (goes_on ? value & ~(UINT64_C(0xffff) << position) : 0) | (uint64_t)aarch64_bits(word, 20, 5)
                                                                              << position;
    }
}

const struct isa isa_aarch64 = {.scan_constants = scan_constants,
                                .name = "aarch64",
                                .decode = decode,
                                .format = format,
                                .indirect_target = aarch64_indirect_target,
                                .scan_references = scan_references,
                                .needs_llvm = needs_llvm,
                                .lookback = LOOKBACK};
