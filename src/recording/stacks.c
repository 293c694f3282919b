#include "recording/stacks.h"

#include "recording/record.h"

enum { KIND_BITS = 2, KIND_MASK = (1 << KIND_BITS) - 1, SMALLEST_CALLER_SIZE = 2 };

uint32_t stack_tree_add(struct stack_tree *tree, struct caller caller)
{
    uint64_t context = (uint64_t)caller.outer << KIND_BITS | caller.kind;
    uint64_t number = map_get(&tree->numbers, caller.address, context);
    if (!number) {
        vector_push(&tree->callers, caller);
        map_set(&tree->numbers, caller.address, context, number = tree->callers.count);
    }
    return (uint32_t)number;
}

/* Addresses follow their callers', so that a chain of calls is the same bytes wherever it recurs. */
static uint64_t outer_address(const struct stack_tree *tree, uint32_t outer)
{
    return outer ? tree->callers.items[outer - 1].address : 0;
}

void stack_tree_encode(struct buffer *out, const struct stack_tree *tree)
{
    buffer_add_varint(out, tree->callers.count);
    for (size_t i = 0; i < tree->callers.count; i++) {
        const struct caller *caller = &tree->callers.items[i];
        buffer_add_varint(out, (caller->outer ? i + 1 - caller->outer : 0) << KIND_BITS | caller->kind);
    }
    vector_each (caller, &tree->callers)
        buffer_add_signed(out, (int64_t)(caller->address - outer_address(tree, caller->outer)));
    for (size_t i = 0; i < tree->innermost.count; i++)
        buffer_add_signed(out, (int64_t)tree->innermost.items[i] - (i ? tree->innermost.items[i - 1] : 0));
}

static void decode_callers(struct cursor *cursor, struct stack_tree *tree)
{
    size_t count = cursor_count(cursor, SMALLEST_CALLER_SIZE);
    AUTO_FREE uint16_t *depths = memory_zeroed(count + 1, sizeof *depths);
    for (size_t i = 0; i < count && !cursor->failed; i++) {
        uint64_t value = cursor_varint(cursor), distance = value >> KIND_BITS;
        uint32_t outer = distance && distance <= i ? (uint32_t)(i + 1 - distance) : 0;
        depths[i + 1] = depths[outer] + 1;
        cursor->failed |= distance > i || (value & KIND_MASK) > CALLER_INTERRUPTED || depths[i + 1] > STACK_DEPTH_LIMIT;
        vector_push(&tree->callers, {.address = 0, .outer = outer, .kind = (enum caller_kind)(value & KIND_MASK)});
    }
    vector_each (caller, &tree->callers)
        caller->address = outer_address(tree, caller->outer) + (uint64_t)cursor_signed(cursor);
}

void stack_tree_decode(struct cursor *cursor, size_t sample_count, struct stack_tree *tree)
{
    tree->callers.count = tree->innermost.count = 0;
    if (!cursor_left(cursor))
        return;
    decode_callers(cursor, tree);
    uint64_t number = 0;
    for (size_t i = 0; i < sample_count; i++) {
        number += (uint64_t)cursor_signed(cursor);
        cursor->failed |= number > tree->callers.count;
        vector_push(&tree->innermost, (uint32_t)number);
    }
    if (cursor->failed)
        tree->callers.count = tree->innermost.count = 0;
}

void stack_tree_free(struct stack_tree *tree)
{
    vector_free(&tree->callers);
    vector_free(&tree->innermost);
    map_free(&tree->numbers);
}
