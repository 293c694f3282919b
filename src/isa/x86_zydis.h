/* Decodes x86-64 instructions into the structures of Zydis. */
#pragma once

#include "base/bytes.h"

#include <Zydis/Zydis.h>
#include <stdbool.h>

struct x86_instruction {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Decodes the first instruction of `code` with its operands. Returns false if Zydis does not know it. */
bool x86_decode_fully(struct bytes code, struct x86_instruction *instruction);

/* Does the same in Zydis's faster minimal mode, which gives little more than length, mnemonic and raw fields. */
bool x86_decode_minimally(struct bytes code, ZydisDecodedInstruction *info);
