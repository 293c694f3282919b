/* Reduces an instruction to what must be equal in two versions of the same code. */
#pragma once

#include "analyze/diff/named_registers.h"
#include "analyze/model/diff.h"

struct compared_instruction {
    const struct listed_instruction *listed;
    /* This is its text, without the names of registers, the places of spills, and addresses. It is interned. */
    const char *key;
    struct operation operation; /* This is NO_OPERATION for an imported listing, which has no bytes. */
    struct named_registers registers;
    bool has_address; /* An address is left out of the key. */
    bool is_copy;     /* It only copies one general register, or its lower half, to another. */
    bool is_spill;    /* It stores or loads a spill, whose place on the stack is not in the key. */
};

struct key_maker {
    struct arena *arena;
    const struct semantics *semantics; /* This may be NULL. */
    struct map sides_of_names;         /* It gives a bit for each side that has a name. */
};

/* Learns the names of a side's code, and of all that the subject's code refers to. Do that for both sides first. */
void key_maker_learn_names(struct key_maker *maker, int side, const struct profile *profile,
                           const struct diff_subject *subject);

void key_maker_free(struct key_maker *maker);

/* Returns an entry for each instruction of the subject, for the caller to free. */
NEVER_NULL struct compared_instruction *instruction_keys_make(const struct key_maker *maker,
                                                              const struct diff_subject *subject);
