/* A small hash table for agents, from a non-zero key to a non-zero value. A zeroed struct is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table {
    struct table_slot {
        uintptr_t key, value;
    } * slots;
    size_t count, capacity;
};

/* Returns 0 for a missing key. */
uintptr_t table_get(const struct table *table, uintptr_t key);

/* Returns false if there is no memory. */
bool table_set(struct table *table, uintptr_t key, uintptr_t value);

void table_free(struct table *table);
