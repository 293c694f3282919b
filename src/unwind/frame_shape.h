/* Where a running function's return address is, told from its instructions alone. This serves code without tables. */
#pragma once

#include "isa/call_convention.h"

enum shape_kind {
    SHAPE_UNKNOWN,
    SHAPE_BY_POINTER, /* The frame pointer is this function's own. */
    SHAPE_BY_OFFSET,
    SHAPE_STUB, /* It only jumps on, through a pointer. If it was called, it has no frame, and the offsets say so. */
};

/* This offset stands for a value that is still in its register. */
enum { IN_ITS_REGISTER = -1 };

/* Offsets are from the stack pointer. */
struct frame_shape {
    enum shape_kind kind;
    int32_t size; /* The caller's stack pointer is this much higher. */
    int32_t return_offset, pointer_offset;
    bool moves_stack; /* The search passed an instruction that changes the stack pointer. */
};

struct shape_search {
    const struct call_convention *convention;
    struct code_reader reader;
    uint32_t step_limit;
    /* If this is not 0, the frame is known to have `complete_size` there, with the return address at its top. */
    uint64_t complete_at;
    uint32_t complete_size;
};

/* Follows the code from the instruction that is about to run, forward to a return. */
struct frame_shape frame_shape_find(const struct shape_search *search, uint64_t address);

/* Returns the shape of a frame that has the return address at its top, and the frame pointer under that. */
struct frame_shape frame_shape_of_size(uint32_t size);

/* Returns how far above the stack pointer a function's prologue leaves the frame pointer, or -1 if it sets none. */
int64_t frame_shape_pointer_height(const struct shape_search *search, uint64_t function_start);
