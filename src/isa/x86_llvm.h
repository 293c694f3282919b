/* The x86 instructions that are newer than Zydis, such as APX's. LLVM decodes them, and we respell its text. */
#pragma once

#include "isa/instruction.h"

/* Returns true if bytes that Zydis refuses start as the newer instructions do. */
bool x86_may_be_new(struct bytes code);

/* These implement `decode` and `format` of struct isa, for bytes that Zydis refuses. */
struct instruction x86_decode_new(struct bytes code, uint64_t address);
bool x86_format_new(struct bytes code, uint64_t address, enum syntax syntax, struct instruction_text *text);
