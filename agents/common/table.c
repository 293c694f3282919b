#include "common/table.h"

#include <stdlib.h>

static struct table_slot *slot_for(const struct table *table, uintptr_t key)
{
    size_t at = (key * 0x9e3779b97f4a7c15U) >> 32;
    while (table->slots[at &= table->capacity - 1].key && table->slots[at].key != key)
        at++;
    return &table->slots[at];
}

uintptr_t table_get(const struct table *table, uintptr_t key)
{
    return table->count ? slot_for(table, key)->value : 0;
}

bool table_set(struct table *table, uintptr_t key, uintptr_t value)
{
    if (table->count * 2 >= table->capacity) {
        struct table larger = {.count = table->count, .capacity = table->capacity ? table->capacity * 2 : 64};
        larger.slots = calloc(larger.capacity, sizeof *larger.slots);
        if (!larger.slots)
            return false;
        for (size_t i = 0; i < table->capacity; i++)
            if (table->slots[i].key)
                *slot_for(&larger, table->slots[i].key) = table->slots[i];
        free(table->slots);
        *table = larger;
    }
    struct table_slot *slot = slot_for(table, key);
    table->count += !slot->key;
    *slot = (struct table_slot){.key = key, .value = value};
    return true;
}

void table_free(struct table *table)
{
    free(table->slots);
    *table = (struct table){0};
}
