/* A hash map from a pair of integers to a non-zero integer or pointer. A zeroed struct is an empty map. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map_entry {
    uint64_t first, second, value;
};

struct map {
    struct map_entry *entries; /* An entry whose value is 0 is vacant. */
    size_t count, capacity;
};

/* Returns 0 for a missing key. */
uint64_t map_get(const struct map *map, uint64_t first, uint64_t second);

/* A value of 0 removes the key. */
void map_set(struct map *map, uint64_t first, uint64_t second, uint64_t value);

void map_free(struct map *map);

static inline void *map_get_pointer(const struct map *map, uint64_t first, uint64_t second)
{
    return (void *)(uintptr_t)map_get(map, first, second);
}

static inline void map_set_pointer(struct map *map, uint64_t first, uint64_t second, const void *value)
{
    map_set(map, first, second, (uintptr_t)value);
}

/* Steps through the values, in no order. Start with *position at 0. Returns NULL at the end. */
void *map_next_pointer(const struct map *map, size_t *position);

static inline uint64_t hash_number(uint64_t number)
{
    number = (number ^ (number >> 32)) * 0x9e3779b97f4a7c15U;
    return number ^ (number >> 29);
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_number(hash_number(first) + second);
}

uint64_t hash_bytes(const void *bytes, size_t size);
uint64_t hash_text(const char *text);
