/*
 * Decodes and describes instructions as an architecture does, and remembers the answers. Compilers use few forms of
 * instruction, so most need not be decoded again.
 */
#pragma once

#include "isa/instruction.h"
#include "isa/operation.h"

/* Set `isa`, and leave the rest as zeros. */
struct decoder {
    const struct isa *isa;
    struct known_form *forms;
    struct known_operation *operations;
};

/* Gives the same as the architecture's `decode`. */
struct instruction decoder_decode(struct decoder *decoder, struct bytes code, uint64_t address);

/* Gives the same as `describe` of `semantics`, which must be the architecture's. `code` has the instruction's bytes. */
struct operation decoder_describe(struct decoder *decoder, const struct semantics *semantics,
                                  const struct instruction *instruction, const uint8_t *code);

void decoder_free(struct decoder *decoder);
