/* Runs the interpreter beside a subject, and holds all that it claims to know against what the processor has. */
#pragma once

#include "subject.h"

struct comparison {
    struct subject *subject;
    struct walker walker;
    struct block_cache cache;
    struct thread_state state;
    uint64_t instructions, known_bits, wrong_values;
    uint64_t evex_instructions; /* These are AVX-512's, among the instructions. */
};

/* Starts a walk from `state`. With `hides`, it does not get the vectors and the thread pointer, as under perf. */
bool comparison_start(struct comparison *comparison, bool hides);

/* Interprets one block. Returns it, or NULL if the walk has stopped. */
const struct code_block *comparison_interpret(struct comparison *comparison, enum walk_stop *stop);

/* A step over pushf saves the trap flag, and the program dies of SIGTRAP when it restores that after the stepping. */
bool comparison_would_harm(const struct comparison *comparison, const struct code_block *block);

/* Steps the subject through that block, and compares the registers. Returns false after a signal or too many steps. */
bool comparison_follow(struct comparison *comparison, const struct code_block *block);

/* Compares all that the walk has stored. */
void comparison_check_memory(struct comparison *comparison, const struct code_block *last);

void comparison_free(struct comparison *comparison);
