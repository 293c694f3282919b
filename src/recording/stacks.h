/* The call stacks of a block of samples, as a tree in which stacks share their outer callers. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/map.h"
#include "base/vector.h"

enum caller_kind {
    CALLER_USER,
    CALLER_KERNEL,
    CALLER_INTERRUPTED, /* User code entered the kernel here, so this is not a return address. */
};

/* A walk takes at most this many callers in user code. */
enum { UNWOUND_DEPTH_LIMIT = 2048 };

/* Why a walk up a stack ended. The numbers are part of the format. */
enum stack_end {
    STACK_END_UNKNOWN, /* The stack is from another tool, an earlier release, or the kernel's walk by frame pointers. */
    STACK_END_WHOLE,
    STACK_END_NO_USER_STACK,
    STACK_END_TOO_DEEP,
    STACK_END_NO_RULE,    /* Nothing told where the last frame keeps its return address. */
    STACK_END_NO_CODE,    /* The last frame's return address is in no code. */
    STACK_END_UNREADABLE, /* The rest lay beyond the copy of the stack, and the process could not be read. */
    STACK_END_CHANGED,    /* The rest lay beyond the copy, and may have changed before it was read. */
    STACK_END_OTHER,      /* A later release had another reason. */
    STACK_END_COUNT,
};

struct caller {
    uint64_t address;
    uint32_t outer; /* This is the number of its own caller, an earlier one, or 0. Numbers start at 1. */
    enum caller_kind kind;
};

/* A zeroed struct is empty. */
struct stack_tree {
    VECTOR(struct caller) callers;
    /* This holds the number of each sample's first caller, or 0. It is empty if the samples have no stacks. */
    VECTOR(uint32_t) innermost;
    struct map numbers; /* It finds callers while the tree is being built. */
};

/*
 * Returns an address in the instruction that made the call: a return address may already be in another line or
 * function.
 */
static inline uint64_t caller_site(struct caller caller)
{
    return caller.address - (caller.kind != CALLER_INTERRUPTED);
}

/* Finds or adds a caller, and returns its number. */
uint32_t stack_tree_add(struct stack_tree *tree, struct caller caller);

void stack_tree_encode(struct buffer *out, const struct stack_tree *tree);

/* Replaces the contents of `tree`. If it is malformed, the cursor fails and the tree is empty. */
void stack_tree_decode(struct cursor *cursor, size_t sample_count, struct stack_tree *tree);

void stack_tree_free(struct stack_tree *tree);
