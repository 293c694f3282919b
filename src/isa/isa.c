#include "isa/isa.h"

#include "base/memory.h"
#include "isa/x86.h"

#include <stdio.h>

static const struct isa *const architectures[] = {&isa_x86_64};

const struct isa *isa_find(const char *architecture)
{
    for (size_t i = 0; architecture && i < COUNT_OF(architectures); i++)
        if (strcmp(architectures[i]->name, architecture) == 0)
            return architectures[i];
    return NULL;
}

const char *isa_host_name(void)
{
    return HOTASM_ARCHITECTURE;
}

struct instruction_text isa_text(const struct isa *isa, const struct instruction *instruction, const uint8_t *code,
                                 enum syntax syntax)
{
    struct instruction_text text = {0};
    struct bytes bytes = {code, instruction->length};
    if (instruction->flow != FLOW_DATA && isa->format(bytes, instruction->address, syntax, &text))
        return text;
    text = (struct instruction_text){.mnemonic = ".byte"};
    for (size_t i = 0, at = 0; i < bytes.size && at < sizeof text.operands; i++)
        at += (size_t)snprintf(text.operands + at, sizeof text.operands - at, "%s0x%02x", i ? "," : "", code[i]);
    return text;
}
