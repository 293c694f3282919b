/* Zydis's AT&T mnemonics include some that no assembler accepts, so we spell them ourselves, as objdump does. */
#pragma once

#include "isa/instruction.h"
#include "isa/x86_zydis.h"

/* Writes the mnemonic as GNU tools spell it. Returns true if it includes the last operand, as cmpltsd does. */
bool x86_mnemonic(const struct x86_instruction *instruction, enum syntax syntax, char *name, size_t size);
