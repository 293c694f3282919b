/* Reduces an instruction to what must be equal in two versions of the same code. */
#pragma once

#include "analyze/model/diff.h"
#include "isa/operation.h"

struct compared_instruction {
    const struct listed_instruction *listed;
    /* This is its text, without the names of registers, the places of spills, and addresses. It is interned. */
    const char *key;
    struct operation operation; /* This is NO_OPERATION for an imported listing, which has no bytes. */
    bool is_copy;               /* It only copies one general register to another. */
    bool is_spill;              /* It stores or loads a spill, whose place on the stack is not in the key. */
};

/* Returns an entry for each instruction of the subject, for the caller to free. `semantics` may be NULL. */
NEVER_NULL struct compared_instruction *instruction_keys_make(struct arena *arena, const struct diff_subject *subject,
                                                              const struct semantics *semantics);
