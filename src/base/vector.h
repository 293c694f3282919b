/* Typed growable arrays. A zeroed struct is an empty vector. Growing one moves its items. */
#pragma once

#include "base/memory.h"

#include <string.h>

#define VECTOR(type)                                                                                                   \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

static inline void *vector_grown(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = MAX(MAX(needed, 4), *capacity * 2);
    return memory_resize(items, *capacity, item_size);
}

#define vector_item(vector) __typeof__(*(vector)->items)

/* The value is computed first, so it may refer to the vector. */
#define vector_push(vector, ...)                                                                                       \
    do {                                                                                                               \
        vector_item(vector) pushed_ = __VA_ARGS__;                                                                     \
        (vector)->items =                                                                                              \
            vector_grown((vector)->items, &(vector)->capacity, (vector)->count + 1, sizeof(vector_item(vector)));      \
        (vector)->items[(vector)->count++] = pushed_;                                                                  \
    } while (0)

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

#define vector_each(item, vector)                                                                                      \
    for (vector_item(vector) *item = (vector)->items; item && item < (vector)->items + (vector)->count; item++)

#define vector_sort(vector, compare)                                                                                   \
    do {                                                                                                               \
        if ((vector)->count > 1)                                                                                       \
            qsort((vector)->items, (vector)->count, sizeof(vector_item(vector)), compare);                             \
    } while (0)

/* Counts the leading items that satisfy `condition`, an expression in `item` that must be true for a prefix only. */
#define array_partition(array, length, item, condition)                                                                \
    ({                                                                                                                 \
        size_t low_ = 0;                                                                                               \
        for (size_t left_ = (length); left_; left_ /= 2) {                                                             \
            __typeof__(&(array)[0]) item = &(array)[low_ + left_ / 2];                                                 \
            low_ += (condition) ? left_ - left_ / 2 : 0;                                                               \
        }                                                                                                              \
        low_;                                                                                                          \
    })
#define vector_partition(vector, item, condition) array_partition((vector)->items, (vector)->count, item, condition)

/* Takes any vector, so it serves as AUTO(vector_free). */
static inline void vector_free(void *vector)
{
    VECTOR(void) any;
    memcpy(&any, vector, sizeof any);
    free(any.items);
    memset(vector, 0, sizeof any);
}

/* Returns from the comparison function that uses it, if the two values differ. */
#define ORDER_BY(a, b)                                                                                                 \
    do {                                                                                                               \
        if ((a) != (b))                                                                                                \
            return (a) < (b) ? -1 : 1;                                                                                 \
    } while (0)
