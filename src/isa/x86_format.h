/* Writes x86 instructions in AT&T or Intel syntax, laid out as objdump does, which readers of hsdis output know. */
#pragma once

#include "isa/instruction.h"

/* Implements `format` of struct isa. */
bool x86_format(struct bytes code, uint64_t address, enum syntax syntax, struct instruction_text *text);
