#include "view/common/sorted_stacks.h"

#include "base/buffer.h"

void sorted_stacks_add(struct sorted_stacks *stacks, uint32_t path, label_vector *labels)
{
    AUTO(buffer_free) struct buffer encoded = {0};
    while (labels->count)
        buffer_add_varint(&encoded, labels->items[--labels->count]);
    vector_push(&stacks->all, {.labels = encoded.size ? arena_copy(&stacks->arena, encoded.data, encoded.size) : NULL,
                               .size = (uint32_t)encoded.size,
                               .path = path});
}

static int by_labels(const void *left, const void *right)
{
    struct cursor a = sorted_stack_labels(left), b = sorted_stack_labels(right);
    while (cursor_left(&a) && cursor_left(&b)) {
        uint64_t own = cursor_varint(&a), other = cursor_varint(&b);
        ORDER_BY(own, other);
    }
    ORDER_BY(cursor_left(&a), cursor_left(&b));
    return 0;
}

void sorted_stacks_sort(struct sorted_stacks *stacks)
{
    vector_sort(&stacks->all, by_labels);
}

void sorted_stacks_free(struct sorted_stacks *stacks)
{
    vector_free(&stacks->all);
    arena_free(&stacks->arena);
}
