#include "base/map.h"

#include "base/memory.h"

#include <string.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, MIN(size - at, 8));
        hash = hash_number(hash + word);
    }
    return hash;
}

static size_t home(const struct map *map, uint64_t first, uint64_t second)
{
    return hash_pair(first, second) & (map->capacity - 1);
}

static struct map_entry *probe(const struct map *map, uint64_t first, uint64_t second)
{
    for (size_t at = home(map, first, second);; at = (at + 1) & (map->capacity - 1)) {
        struct map_entry *entry = &map->entries[at];
        if (!entry->value || (entry->first == first && entry->second == second))
            return entry;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = MAX(old.capacity * 2, 16);
    /* Each page of calloc's would take two faults: one when a probe reads it, and one when it is written. */
    map->entries = memory_resize(NULL, map->capacity, sizeof *map->entries);
    memset(map->entries, 0, map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *probe(map, old.entries[i].first, old.entries[i].second) = old.entries[i];
    free(old.entries);
}

/* Moves later entries back into the hole, so that no tombstones build up. */
static void vacate(struct map *map, size_t hole)
{
    size_t mask = map->capacity - 1;
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        size_t wanted = home(map, map->entries[at].first, map->entries[at].second);
        if (((at - wanted) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].value = 0;
    map->count--;
}

uint64_t map_get(const struct map *map, uint64_t first, uint64_t second)
{
    return map->count ? probe(map, first, second)->value : 0;
}

void map_set(struct map *map, uint64_t first, uint64_t second, uint64_t value)
{
    if (map->count * 3 >= map->capacity * 2)
        grow(map);
    struct map_entry *entry = probe(map, first, second);
    if (value) {
        map->count += !entry->value;
        *entry = (struct map_entry){.first = first, .second = second, .value = value};
    } else if (entry->value) {
        vacate(map, (size_t)(entry - map->entries));
    }
}

void *map_next_pointer(const struct map *map, size_t *position)
{
    while (*position < map->capacity) {
        uint64_t value = map->entries[(*position)++].value;
        if (value)
            return (void *)(uintptr_t)value;
    }
    return NULL;
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}

uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}
