/* Decides which row of "Where the Time Goes" a sample counts in. */
#pragma once

#include "analyze/code/code_analysis.h"

/* Sets the `time_kind` of each instruction, from the notes that the idioms have left on it. */
void time_kinds_assign(struct code_analysis *analysis);

/* Returns what all of the code's time counts as, or TIME_WORK if that depends on the instruction. */
enum time_kind time_kind_of_code(const struct code *code);

/*
 * Returns what an instruction's time counts as. `of_code` is the answer of time_kind_of_code, and `analysis` is NULL
 * for code that was not examined.
 */
enum time_kind time_kind_at(enum time_kind of_code, const struct code_analysis *analysis, size_t instruction);
