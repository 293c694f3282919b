/* AArch64: control flow by bit masks, and text by LLVM. The rest of this header is shared by the aarch64 files only. */
#pragma once

#include "isa/isa.h"

extern const struct isa isa_aarch64;

/* Bits `high` down to `low`, as Arm's manual numbers them. */
static inline uint32_t aarch64_bits(uint32_t word, int high, int low)
{
    return word << (31 - high) >> (31 - high + low);
}

/* The instruction that starts `offset` bytes in. All four of its bytes must be there. */
static inline uint32_t aarch64_word(struct bytes code, size_t offset)
{
    uint32_t word;
    memcpy(&word, code.data + offset, sizeof word);
    return word;
}

/* The address that is coded in a branch, an adr, an adrp or a load of a literal. */
bool aarch64_relative_address(uint32_t word, uint64_t address, uint64_t *result);

enum flow aarch64_flow(uint32_t word);

uint64_t aarch64_indirect_target(struct bytes previous, struct bytes code, uint64_t address);
