/* Reads code that came as a listing, with the text of its instructions and no bytes. */
#pragma once

#include "analyze/code/disassembly.h"
#include "recording/remarks.h"

/*
 * Fills `out` with the instructions, and tells their flow by their mnemonics. A sampled address between two of them
 * gets an entry of no length.
 */
void text_code_disassemble(const struct code *code, const remark_vector *remarks, disassembly *out);

/* Returns the text of the instruction at an offset, which is empty if none starts there. */
struct instruction_text text_code_at(const remark_vector *remarks, uint32_t offset);
