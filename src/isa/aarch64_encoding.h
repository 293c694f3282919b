/* The fields of AArch64 instructions, from the "A64 Instruction Set Encoding" chapter of Arm's reference manual. */
#pragma once

#include "isa/instruction.h"

enum { AARCH64_INSTRUCTION_SIZE = 4 };

/* Returns bits `high` down to `low`, as Arm's manual numbers them. */
static inline uint32_t aarch64_bits(uint32_t word, int high, int low)
{
    return word << (31 - high) >> (31 - high + low);
}

/* Returns the instruction that starts `offset` bytes in. All four of its bytes must be there. */
static inline uint32_t aarch64_word(struct bytes code, size_t offset)
{
    uint32_t word;
    memcpy(&word, code.data + offset, sizeof word);
    return word;
}

/* Returns bits `high` down to `low` as a signed number. */
static inline int64_t aarch64_signed_bits(uint32_t word, int high, int low)
{
    int64_t sign = INT64_C(1) << (high - low);
    return ((int64_t)aarch64_bits(word, high, low) ^ sign) - sign;
}

enum flow aarch64_flow(uint32_t word);

/* Gives the target of a direct call, branch or jump. Returns false for any other instruction. */
bool aarch64_branch_target(uint32_t word, uint64_t address, uint64_t *target);

/* Gives the address in a branch, an adr, an adrp or a load of a literal. Returns false for any other instruction. */
bool aarch64_relative_address(uint32_t word, uint64_t address, uint64_t *result);
