/* x86-64 through Zydis, and LLVM for what that lacks. The rest of this header is shared by the x86 files only. */
#pragma once

#include "isa/isa.h"

#include <Zydis/Zydis.h>

extern const struct isa isa_x86_64;

struct x86_instruction {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool x86_decode_fully(struct bytes code, struct x86_instruction *instruction);

bool x86_format(struct bytes code, uint64_t address, enum syntax syntax, struct instruction_text *text);

/* Writes the mnemonic as GNU tools spell it. True if it now stands for the last operand, as cmpltsd does. */
bool x86_mnemonic(const struct x86_instruction *instruction, enum syntax syntax, char *name, size_t size);

/* For what Zydis refuses: whether it starts as newer instructions do, and what LLVM makes of it. */
bool x86_may_be_new(struct bytes code);
struct instruction x86_decode_new(struct bytes code, uint64_t address);
bool x86_format_new(struct bytes code, uint64_t address, enum syntax syntax, struct instruction_text *text);
