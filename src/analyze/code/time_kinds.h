/* Decides which row of "Where the Time Goes" a sample counts in, and which part of that row. */
#pragma once

#include "analyze/code/code_analysis.h"
#include "analyze/code/function_purposes.h"

/* Sets the `time_kind` of each instruction, from its notes and from what look-ahead saw of it. */
void time_kinds_assign(struct code_analysis *analysis);

/* Set `profile`, and leave the rest as zeros. */
struct time_judge {
    const struct profile *profile;
    struct known_purpose *purposes; /* It has an entry for each of the profile's codes. */
};

struct function_purpose time_judge_purpose(struct time_judge *judge, const struct code *code);

/*
 * Returns what the path's samples count as by their function, their thread and any callers. The kind is TIME_WORK if
 * that depends on the instruction.
 */
struct time_class time_judge_path(struct time_judge *judge, const struct call_path *path);

/* Settles an answer of time_judge_path for an instruction. `analysis` is NULL for code that was not examined. */
struct time_class time_class_at(struct time_class of_path, const struct code_analysis *analysis, size_t instruction);

void time_judge_free(struct time_judge *judge);
