/* A small hash table for agents, from a non-zero key to a non-zero value. All zeros is empty. */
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

/* 0 if there is none. */
uintptr_t table_get(const struct table *table, uintptr_t key);

/* False without memory. */
bool table_set(struct table *table, uintptr_t key, uintptr_t value);

void table_free(struct table *table);
