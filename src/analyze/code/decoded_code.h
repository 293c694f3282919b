/* One piece of code as instructions, with its samples placed on them and corrected for skid. */
#pragma once

#include "analyze/code/disassembly.h"
#include "recording/remarks.h"

/* The samples that were taken at one instruction, and those that are blamed on it. */
struct instruction_samples {
    uint32_t instruction;
    uint32_t culprit;       /* Its samples of time, unless they are exact, are blamed on this instruction. */
    uint32_t missed_branch; /* If they follow the misses of a branch, this is its index plus 1. */
    struct tally *samples, *blamed;
    bool blames_miss;    /* Its culprit is a branch whose misses it follows. */
    bool is_own_culprit; /* An interrupt is known to stop it before it is done. */
    bool is_uncertain;   /* Samples with skid stay blamed on it, since no single instruction must have run before it. */
};

/* All zeros is none. */
struct decoded_code {
    const struct code *code;
    const struct line_table *lines;
    const struct profile_event *events;
    size_t event_count;
    remark_vector remarks;
    disassembly instructions;
    table_jump_vector table_jumps;
    VECTOR(struct instruction_samples) sampled; /* These are the instructions with samples or blame, in order. */
    struct arena arena;
};

/* `lines` must outlive the result. */
void decoded_code_open(struct decoded_code *decoded, const struct profile *profile, const struct code *code,
                       const struct line_table *lines, struct decoder *decoder);

/* Decodes nothing: each sampled address stands for an instruction, and keeps its own samples as its blame. */
void decoded_code_sketch(struct decoded_code *decoded, const struct profile *profile, const struct code *code,
                         const struct line_table *lines);

/* If this is false, a sketch blames the same source lines as decoding would. */
bool skid_may_cross_lines(const struct code *code, const struct line_table *lines);

/* Returns NULL if the instruction has neither samples nor blame. */
const struct instruction_samples *decoded_code_samples(const struct decoded_code *decoded, size_t instruction);

/* Places the samples anew, after the `culprit` of some instructions has been changed. */
void decoded_code_move_blame(struct decoded_code *decoded);

/* Blames each instruction's samples as `model` does, which is the same code with all these samples and more. */
void decoded_code_copy_blame(struct decoded_code *decoded, const struct decoded_code *model);

struct path_culprit {
    size_t instruction;
    bool is_uncertain; /* The path's samples make that instruction `is_uncertain`. */
};

/* Returns the instruction that the samples of one of the code's call paths are blamed on. */
struct path_culprit decoded_code_blame(const struct decoded_code *decoded, const struct call_path *path);

/* The code must have bytes. */
static inline struct bytes decoded_code_bytes(const struct decoded_code *decoded, size_t instruction)
{
    const struct decoded_instruction *entry = &decoded->instructions.items[instruction];
    return (struct bytes){.data = decoded->code->bytes.data + entry->offset, .size = entry->instruction.length};
}

/* Formats an instruction, from its bytes or else from an imported listing. The code must not be missing. */
struct instruction_text decoded_code_text(const struct decoded_code *decoded, const struct isa *isa, size_t instruction,
                                          enum syntax syntax);

void decoded_code_free(struct decoded_code *decoded);
