/* Puts one note on the instructions that make up an idiom. Padding gets no notes. */
#pragma once

#include "analyze/code/code_analysis.h"

struct idiom_note {
    enum note_kind kind;
    const char *text;    /* NULL stands for the kind's title. */
    const char *subject; /* This is the full name of the field or the class that it is about, if that is known. */
    uint32_t exact_line; /* This is as in struct instruction_facts. */
};

/* Notes one instruction. NO_INDEX is ignored. */
void note_instruction(struct code_analysis *analysis, uint32_t index, struct idiom_note note);

/* Notes an instruction, and the copies and constants just before it that only set it up. NO_INDEX is ignored. */
void note_with_setup(struct code_analysis *analysis, uint32_t index, struct idiom_note note);

/* Notes a branch and its comparison. */
void note_decision(struct code_analysis *analysis, uint32_t branch, struct idiom_note note);

/* Notes the path from `start` to its path_end as a slow path, and with `rejoins` the way back too. */
void note_slow_path(struct code_analysis *analysis, uint32_t start, bool rejoins, struct idiom_note note);
