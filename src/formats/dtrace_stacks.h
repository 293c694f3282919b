/* Puts together the lines that come before a sample with -g: its registers, the top of its stack, and its callers. */
#pragma once

#include "base/map.h"
#include "formats/dtrace_line.h"
#include "formats/snapshot.h"

struct dtrace_stack {
    uint64_t time;
    struct thread_registers registers;
    uint64_t start; /* This is the address of the first word. */
    size_t word_count, caller_count;
    uint64_t words[DTRACE_BLOCK_LIMIT * DTRACE_BLOCK_WORDS];
    uint64_t
        callers[1 + DTRACE_FRAME_LIMIT]; /* The first is the program counter, and the rest are by frame pointers. */
};

/* Set `convention`, and leave the rest as zeros. */
struct dtrace_stacks {
    const struct call_convention *convention;
    struct map unfinished; /* This maps a thread's id to its stack, since the lines of different CPUs may mingle. */
};

/* Takes a line of registers, of words or of a caller. One that does not continue its thread's stack is left out. */
void dtrace_stacks_add(struct dtrace_stacks *stacks, const struct dtrace_line *line);

/* Returns the stack that belongs to a sample's line, which the caller frees, or NULL. */
struct dtrace_stack *dtrace_stacks_take(struct dtrace_stacks *stacks, const struct dtrace_line *sample);

/* Gives a snapshot all that the stack has. It then points into the stack. */
void dtrace_stack_fill(const struct dtrace_stack *stack, const struct call_convention *convention,
                       struct snapshot *snapshot);

void dtrace_stacks_free(struct dtrace_stacks *stacks);
