/* One piece of code decoded, with its samples placed on instructions and corrected for skid. */
#pragma once

#include "analyze/code/disassembly.h"
#include "recording/remarks.h"

/* An instruction that has samples or blame. */
struct hit {
    uint32_t instruction;
    struct tally *samples, *blamed;
    bool is_uncertain;
};

struct study {
    const struct code *code;
    struct line_table lines;
    bool lines_are_damaged;
    remark_vector remarks;
    disassembly instructions;
    VECTOR(struct hit) hits; /* In order. */
    struct arena arena;
};

/* Code that `is_cold` will not be listed, so it is decoded only if skid could move blame to another line. */
void study_open(struct study *study, const struct profile *profile, const struct code *code, bool is_cold);

/* NULL if the instruction has neither samples nor blame. */
const struct hit *study_hit(const struct study *study, size_t instruction);

/* The code must have bytes. */
static inline struct bytes study_bytes(const struct study *study, size_t instruction)
{
    const struct decoded *decoded = &study->instructions.items[instruction];
    return (struct bytes){study->code->bytes.data + decoded->offset, decoded->instruction.length};
}

void study_close(struct study *study);
