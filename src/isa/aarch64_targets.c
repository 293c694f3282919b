#include "isa/aarch64_targets.h"

#include "isa/aarch64_encoding.h"

enum { WORD = AARCH64_INSTRUCTION_SIZE, ZERO_REGISTER = 31, REGISTER_COUNT = 32 };

struct value {
    enum { UNKNOWN, CONSTANT, LOADED } kind;
    uint64_t number; /* This is the constant, or the address that it was loaded from. */
};

/*
 * Gives what the instruction puts in the register that its lowest five bits name. Returns false for an instruction that
 * we do not run.
 */
static bool result_of(uint32_t word, uint64_t address, const struct value *registers, struct value *result)
{
    struct value old = registers[aarch64_bits(word, 4, 0)], input = registers[aarch64_bits(word, 9, 5)];
    uint32_t shift = 16 * aarch64_bits(word, 22, 21);
    uint64_t part = (uint64_t)aarch64_bits(word, 20, 5) << shift, offset = aarch64_bits(word, 21, 10);
    bool is_known = true;
    *result = (struct value){.kind = CONSTANT};
    if ((word & 0x7f800000) == 0x52800000) { /* movz */
        result->number = part;
    } else if ((word & 0xff800000) == 0x92800000) { /* movn */
        result->number = ~part;
    } else if ((word & 0xff800000) == 0xf2800000) { /* movk */
        result->number = (old.number & ~(UINT64_C(0xffff) << shift)) | part;
        is_known = old.kind == CONSTANT;
    } else if ((word & 0x1f000000) == 0x10000000) { /* adr, adrp */
        aarch64_relative_address(word, address, &result->number);
    } else if ((word & 0xff800000) == 0x91000000) { /* add, of a constant */
        result->number = input.number + (offset << 12 * aarch64_bits(word, 22, 22));
        is_known = input.kind == CONSTANT;
    } else if ((word & 0xffc00000) == 0xf9400000) { /* ldr, at an offset */
        *result = (struct value){.kind = LOADED, .number = input.number + 8 * offset};
        is_known = input.kind == CONSTANT;
    } else if ((word & 0xff000000) == 0x58000000) { /* ldr, of a literal */
        result->kind = LOADED;
        aarch64_relative_address(word, address, &result->number);
    } else {
        return false;
    }
    result->kind = is_known ? result->kind : UNKNOWN;
    return true;
}

static void run(uint32_t word, uint64_t address, struct value *registers)
{
    struct value result;
    enum flow flow = aarch64_flow(word);
    bool is_hint = (word & 0xfffff01f) == 0xd503201f; /* At most, these sign a pointer or check its signature. */
    bool is_atomic = (word & 0x3f000000) == 0x08000000 || (word & 0x3f200c00) == 0x38200000;
    if (result_of(word, address, registers, &result)) {
        registers[aarch64_bits(word, 4, 0)] = result;
    } else if ((flow != FLOW_NEXT && flow != FLOW_BRANCH) || is_atomic) {
        memset(registers, 0, REGISTER_COUNT * sizeof *registers);
    } else if (flow == FLOW_NEXT && !is_hint) {
        /* Any other instruction writes no register but those that these fields could name. */
        static const int fields[] = {0, 5, 10, 16};
        bool is_memory = (word & 0x0a000000) == 0x08000000;
        for (size_t i = 0; i < (is_memory ? 4 : 1); i++)
            registers[aarch64_bits(word, fields[i] + 4, fields[i])].kind = UNKNOWN;
    }
    registers[ZERO_REGISTER].kind = UNKNOWN;
}

uint64_t aarch64_indirect_target(struct bytes previous, struct bytes code, uint64_t address)
{
    uint32_t word = code.size >= WORD ? aarch64_word(code, 0) : 0;
    if ((word & 0xfedff000) != 0xd61f0000)
        return 0;
    struct value registers[REGISTER_COUNT] = {0};
    for (size_t at = previous.size % WORD; at < previous.size; at += WORD)
        run(aarch64_word(previous, at), address - previous.size + at, registers);
    struct value through = registers[aarch64_bits(word, 9, 5)];
    return through.kind == UNKNOWN ? 0 : through.number;
}
