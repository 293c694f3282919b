/* As much of one piece of code as an interactive view has room for. It has no samples, since that view adds them up. */
#pragma once

#include "analyze/model/loop.h"
#include "analyze/model/notes.h"
#include "isa/isa.h"

enum { SYNTAX_COUNT = SYNTAX_INTEL + 1 };

struct excerpt_row {
    struct instruction instruction; /* Its length is 0 where the code is missing. */
    uint32_t offset;
    const char *mnemonics[SYNTAX_COUNT], *operands[SYNTAX_COUNT]; /* They are NULL where the code is missing. */
    const struct frame *frame;
    const struct note *notes;
    const struct observed *observed; /* This is NULL if no walk came here. */
    bool is_in_chain;
    const struct hot_loop *loop; /* This is the innermost loop around it, or NULL. */
};

struct code_excerpt {
    const struct code *code;
    const struct excerpt_row *rows; /* They are in order of offset. */
    size_t row_count;
    bool is_whole; /* Only whole code has its loops, since a part of a loop would mislead. */
    const struct hot_loop *loops;
    size_t loop_count;
};
