/* The call stacks of a block of samples, as a tree in which stacks share their outer callers. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/map.h"
#include "base/vector.h"

enum caller_kind {
    CALLER_USER,
    CALLER_KERNEL,
    CALLER_INTERRUPTED, /* Where user code entered the kernel. That is no return address. */
};

struct caller {
    uint64_t address;
    uint32_t outer; /* The number of its own caller, which is an earlier one; or 0. Numbers start at 1. */
    enum caller_kind kind;
};

/* All zeros is empty. */
struct stack_tree {
    VECTOR(struct caller) callers;
    VECTOR(uint32_t) innermost; /* For each sample, the number of its first caller, or 0. Empty without stacks. */
    struct map numbers;         /* Only while it is being built. */
};

/* An address in the instruction that made the call: a return address may already be in another line or function. */
static inline uint64_t caller_site(struct caller caller)
{
    return caller.address - (caller.kind != CALLER_INTERRUPTED);
}

/* Finds or adds it, and returns its number. */
uint32_t stack_tree_add(struct stack_tree *tree, struct caller caller);

void stack_tree_encode(struct buffer *out, const struct stack_tree *tree);

/* Replaces the contents of `tree`. If it is malformed, the cursor fails and the tree is empty. */
void stack_tree_decode(struct cursor *cursor, size_t sample_count, struct stack_tree *tree);

void stack_tree_free(struct stack_tree *tree);
