#include "isa/instruction.h"

#include <stdio.h>

struct instruction_text isa_text(const struct isa *isa, const struct instruction *instruction, const uint8_t *code,
                                 enum syntax syntax)
{
    struct instruction_text text = {0};
    struct bytes bytes = {.data = code, .size = instruction->length};
    if (instruction->flow != FLOW_DATA && isa->format(bytes, instruction->address, syntax, &text))
        return text;
    text = (struct instruction_text){.mnemonic = ".byte"};
    for (size_t i = 0, at = 0; i < bytes.size && at < sizeof text.operands; i++)
        at += (size_t)snprintf(text.operands + at, sizeof text.operands - at, "%s0x%02x", i ? "," : "", code[i]);
    return text;
}
