/* Where a running function's return address is, told from the instructions between it and its return. */
#pragma once

#include "isa/instruction.h"

enum frame_kind {
    FRAME_UNKNOWN,
    FRAME_BY_POINTER, /* The frame pointer is this function's own. */
    FRAME_BY_OFFSET,
    FRAME_STUB, /* It only jumps on, through a pointer. If it was called, the return address is on top. */
};

/* Offsets are from the stack pointer. */
struct frame_rule {
    enum frame_kind kind;
    uint32_t return_offset;
    bool restores_pointer; /* If this is false, the frame pointer is still the caller's. */
    uint32_t pointer_offset;
};

/* `at` gives the bytes from an address on: a whole instruction's worth where there are as many, or none. */
struct code_reader {
    struct bytes (*at)(void *context, uint64_t address);
    void *context;
};

/* Works out the frame of the function that is about to run the instruction at `address`. */
struct frame_rule x86_frame_rule(struct code_reader reader, uint64_t address);

/* Returns the call that returns to `address`. Its flow is not FLOW_CALL if there is none. */
struct instruction x86_call_before(struct code_reader reader, uint64_t address);
