/* All that the unwinder may ask about a process. It has no other way to it, so it can be tested without one. */
#pragma once

#include "unwind/frame_rule.h"
#include "unwind/frame_shape.h"

enum layout_kind {
    LAYOUT_NO_CODE,
    LAYOUT_NATIVE,
    LAYOUT_GENERATED, /* Nothing is known of its frames. */
    /* The rest is HotSpot's code. */
    LAYOUT_JAVA_METHOD,
    LAYOUT_JAVA_STUB,
    LAYOUT_ADAPTER,        /* It moves the arguments of a call between the interpreter's places and compiled code's. */
    LAYOUT_CALL_STUB,      /* Native code calls Java code through it. */
    LAYOUT_RETURN_BARRIER, /* It stands for those frames of a virtual thread that are still in the heap. */
    LAYOUT_INTERPRETER,
    LAYOUT_INTERPRETER_ENTRY,
    LAYOUT_INTERPRETER_EXIT,
    LAYOUT_INTERPRETER_RETURN, /* The interpreter's calls return here, though no call instruction comes before. */
};

/* What code is at an address, and how its frame is laid out. */
struct frame_layout {
    enum layout_kind kind;
    const struct frame_rule *rule; /* This is NULL where native code has no table. */
    uint64_t start, end;           /* These bound a piece of HotSpot's code. */
    uint32_t frame_size;           /* This is 0 if HotSpot gives the code none. */
    uint64_t complete_at;          /* A method's frame has its size from this address on. */
    /* A deoptimised frame returns into the stubs from this address on, and keeps its own address at this offset. */
    uint64_t stubs_at;
    uint32_t original_address_offset;
    bool rebuilds_frames;   /* The stub passes an exception on, or deoptimises. */
    bool counts_ahead;      /* The interpreter moves on to the next bytecode before this code calls the JVM. */
    bool interrupts_caller; /* The caller made no call, but stopped at a poll. */
};

/* The bytecodes of an interpreted method, which has none if it is native. The start is 0 if they are not known. */
struct bytecode_range {
    uint64_t start, size;
};

struct address_space {
    void *context;
    const struct call_convention *convention;
    struct frame_layout (*layout_at)(void *context, uint64_t address);
    struct bytes (*code_at)(void *context, uint64_t address);
    /* Returns what a full frame_shape_find gives, which is slow enough to be worth keeping. */
    struct frame_shape (*shape_at)(void *context, uint64_t address);
    /* Returns the start of the native function at an address, or 0. */
    uint64_t (*function_at)(void *context, uint64_t address);
    /* Takes the address of one of HotSpot's Method objects, or any other number. */
    struct bytecode_range (*bytecodes_of)(void *context, uint64_t method);
    /* Reads memory as it is now, which may be after the snapshot. It is NULL for a process that is over. */
    bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
};

static inline bool layout_is_interpreter(enum layout_kind kind)
{
    return kind >= LAYOUT_INTERPRETER;
}
