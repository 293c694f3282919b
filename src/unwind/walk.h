/* The state of one walk up a stack, and what all kinds of step share. */
#pragma once

#include "formats/snapshot.h"
#include "unwind/address_space.h"

enum { LATER_WINDOW_SIZE = 16 << 10 };

struct stack_frame {
    struct thread_registers registers;
    bool is_interrupted; /* Its program counter is the next instruction to run, and not a return address. */
    bool has_called_stub;
    bool called_by_table; /* An unwind table led to it, so its callee was native code. */
};

struct walk {
    const struct address_space *space;
    const struct snapshot *snapshot;
    /* What the snapshot's copy of the stack lacks is read from the process later. */
    bool has_read_later, has_failed_to_read;
    bool has_run_out; /* What could not be read lay just beyond the copy. */
    uint64_t window_start;
    size_t window_size;
    uint8_t *window; /* It has room for LATER_WINDOW_SIZE bytes. */
};

/* Reads a word of the stack. */
bool walk_read(struct walk *walk, uint64_t address, uint64_t *word);

static inline uint64_t walk_stack_pointer(const struct walk *walk, const struct stack_frame *frame)
{
    return frame->registers.values[walk->space->convention->stack_pointer];
}

/* Returns 0 if it is not known. */
static inline uint64_t walk_frame_pointer(const struct walk *walk, const struct stack_frame *frame)
{
    unsigned number = walk->space->convention->frame_pointer;
    return registers_know(&frame->registers, number) ? frame->registers.values[number] : 0;
}

/* Returns an address in the instruction that the frame is at. */
static inline uint64_t stack_frame_site(const struct stack_frame *frame)
{
    return frame->registers.values[PROGRAM_COUNTER] - !frame->is_interrupted;
}

static inline struct frame_layout walk_layout(const struct walk *walk, uint64_t address)
{
    return walk->space->layout_at(walk->space->context, address);
}

static inline struct code_reader walk_code(const struct walk *walk)
{
    return (struct code_reader){.at = walk->space->code_at, .context = walk->space->context};
}

uint64_t walk_strip_signature(const struct walk *walk, uint64_t return_address);

/* Makes a caller of which nothing else is known. A frame pointer of 0 is not known either. */
void walk_make_caller(const struct walk *walk, uint64_t return_address, uint64_t stack_pointer, uint64_t frame_pointer,
                      struct stack_frame *caller);

/* These two find the caller of a frame. They return false if what they need cannot be read. */
bool walk_step_by_pointer(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller);
bool walk_step_by_shape(struct walk *walk, const struct stack_frame *frame, struct frame_shape shape,
                        struct stack_frame *caller);

/* Tells whether a call can return to this address. A caller that was found by a guess must pass this. */
bool walk_may_return_to(const struct walk *walk, uint64_t address);

/* Tells whether the code at an address returns from a signal's handler. */
bool walk_is_signal_return(const struct walk *walk, uint64_t address);
