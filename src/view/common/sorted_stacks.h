/* Sorts call paths by their stacks, read from the outer end, in a few bytes for each frame. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vector.h"

/* A view chooses a number for each frame. */
typedef VECTOR(uint32_t) label_vector;

struct sorted_stack {
    const uint8_t *labels; /* These are varints, the outermost first. */
    uint32_t size;
    uint32_t path; /* This is the index of the call path. */
};

/* All zeros is empty. */
struct sorted_stacks {
    VECTOR(struct sorted_stack) all;
    struct arena arena;
};

/* `labels` has the innermost frame first, and is left empty. */
void sorted_stacks_add(struct sorted_stacks *stacks, uint32_t path, label_vector *labels);

/* Orders the stacks by their labels, and each before those that go on from it. */
void sorted_stacks_sort(struct sorted_stacks *stacks);

static inline struct cursor sorted_stack_labels(const struct sorted_stack *stack)
{
    return cursor_over((struct bytes){.data = stack->labels, .size = stack->size});
}

void sorted_stacks_free(struct sorted_stacks *stacks);
