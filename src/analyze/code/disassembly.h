/* Splits a piece of code into instructions, so that every sampled address starts one. */
#pragma once

#include "isa/decoder.h"
#include "profile/model/profile.h"
#include "recording/line_table.h"

struct decoded_instruction {
    struct instruction instruction;
    uint32_t offset;
    bool is_jump_target, never_returns;
};

static inline bool decoded_falls_through(const struct decoded_instruction *entry)
{
    return flow_falls_through(entry->instruction.flow) && !entry->never_returns;
}

typedef VECTOR(struct decoded_instruction) disassembly;

/* These are the indexes of an indirect jump, and of an instruction that look-ahead saw it go to. */
struct table_jump {
    uint32_t from, to;
};

typedef VECTOR(struct table_jump) table_jump_vector;

/* Adds an entry of no length for each sampled address. This serves code that is missing or need not be decoded. */
void disassembly_sketch(const struct code *code, disassembly *out);

/* Decodes all of the code into `out`, and sets the jump targets. */
void disassemble(struct decoder *decoder, const struct code *code, const struct line_table *lines, disassembly *out);

/* Sets `is_jump_target` on each instruction that a direct branch or jump goes to. */
void disassembly_set_jump_targets(disassembly *instructions);

/* Adds those jumps, in order, and makes jump targets of where they go. */
void disassembly_find_table_jumps(const struct code *code, disassembly *instructions, table_jump_vector *jumps);

/* Returns the index of the first instruction at or after an offset. */
size_t disassembly_find(const disassembly *instructions, uint64_t offset);

/* Returns the index of the instruction that starts at an offset, or SIZE_MAX. */
size_t disassembly_index_at(const disassembly *instructions, uint64_t offset);

/*
 * Returns the index of the instruction that a direct branch or jump goes to, or SIZE_MAX if that is not in this code.
 */
size_t disassembly_target(const disassembly *instructions, size_t index);
