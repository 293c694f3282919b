/* What differs between the plug-ins of two architectures. Each is built with one of the files that define this. */
#pragma once

#include "isa/instruction.h"

struct machine {
    const struct isa *isa;
    const char *name; /* This is spelt as binutils has it, since JITWatch reads it from the log. */
    uintptr_t bytes_per_line;

    /* Returns the address of a memory operand whose text is only a distance, or 0. */
    uint64_t (*implied_address)(const struct instruction *instruction, const struct instruction_text *text);

    /* This is true if a last operand of bare hexadecimal digits is always an address, and not just in a branch. */
    bool marks_its_constants;
};

extern const struct machine machine;
