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
