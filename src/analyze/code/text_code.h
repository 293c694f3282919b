/* Code that came as a listing, with the text of its instructions and no bytes. */
#pragma once

#include "analyze/code/disassembly.h"
#include "recording/remarks.h"

/* Their flow is told by their mnemonics. A sampled address between them gets an entry of no length. */
void text_code_disassemble(const struct code *code, const remark_vector *remarks, disassembly *out);

/* Empty where there is none. */
struct instruction_text text_code_at(const remark_vector *remarks, uint32_t offset);
