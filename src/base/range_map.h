/* An ordered map of address ranges that do not overlap. All zeros is an empty map. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct range {
    uint64_t start, end;
    void *value;
};

struct range_map {
    struct range_node *root, *spare;
    struct arena nodes; /* Together, because a search through nodes all over the heap misses the cache at each. */
};

/* The lowest range that overlaps [start, end), or NULL. Valid until that range is removed. */
const struct range *range_map_first(const struct range_map *map, uint64_t start, uint64_t end);

/* The value at an address, or NULL. */
void *range_map_at(const struct range_map *map, uint64_t address);

/* Takes [start, end) away from whatever held it; the parts of other ranges outside it stay. */
void range_map_set(struct range_map *map, uint64_t start, uint64_t end, void *value);

void range_map_clear(struct range_map *map, uint64_t start, uint64_t end);

/* The values are the caller's to free. */
void range_map_free(struct range_map *map);
