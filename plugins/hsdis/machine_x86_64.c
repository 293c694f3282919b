#include "machine.h"

#include "isa/x86.h"

#include <stdlib.h>

static uint64_t rip_relative_address(const struct instruction *instruction, const struct instruction_text *text)
{
    const char *att = strstr(text->operands, "(%rip)"), *intel = strstr(text->operands, "[rip");
    if (!att && !intel)
        return 0;
    const char *distance = att ? att : intel + strlen("[rip");
    while (att && distance > text->operands && !strchr(",*:", distance[-1]))
        distance--;
    return instruction->address + instruction->length + (uint64_t)strtoll(distance, NULL, 16);
}

const struct machine machine = {
    .isa = &isa_x86_64, .name = "i386:x86-64", .bytes_per_line = 7, .implied_address = rip_relative_address};
