/* An ordered map of address ranges that do not overlap. A zeroed struct is an empty map. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct range {
    uint64_t start, end;
    void *value;
};

struct range_map {
    struct range_node *root, *spare;
    /* The nodes are kept together, because a search through scattered nodes misses the cache at each. */
    struct arena nodes;
    size_t node_count;
    const struct range_node **recent; /* A large map remembers what searches found, by a hash of the address. */
};

/* Returns the lowest range that overlaps [start, end), or NULL. It is valid until that range is removed. */
const struct range *range_map_first(const struct range_map *map, uint64_t start, uint64_t end);

/* Returns the value at an address, or NULL. */
void *range_map_at(const struct range_map *map, uint64_t address);

/* Takes [start, end) away from whatever held it; the parts of other ranges outside it stay. */
void range_map_set(struct range_map *map, uint64_t start, uint64_t end, void *value);

void range_map_clear(struct range_map *map, uint64_t start, uint64_t end);

/* The values are the caller's to free. */
void range_map_free(struct range_map *map);
