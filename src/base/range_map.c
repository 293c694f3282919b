#include "base/range_map.h"

#include "base/map.h"
#include "base/memory.h"

#include <stdbool.h>

enum { LARGE_MAP = 128, RECENT_COUNT = 1 << 14, RECENT_GRAIN = 64 };

/* The nodes form a treap, which is ordered by address and balanced by a hash of the range. */
struct range_node {
    struct range range;
    uint64_t priority;
    struct range_node *lower, *higher;
};

static void split(struct range_node *tree, uint64_t address, struct range_node **below, struct range_node **rest)
{
    while (tree) {
        if (tree->range.start < address) {
            *below = tree;
            below = &tree->higher;
            tree = tree->higher;
        } else {
            *rest = tree;
            rest = &tree->lower;
            tree = tree->lower;
        }
    }
    *below = *rest = NULL;
}

static void join(struct range_node **link, struct range_node *low, struct range_node *high)
{
    while (low && high) {
        if (low->priority > high->priority) {
            *link = low;
            link = &low->higher;
            low = low->higher;
        } else {
            *link = high;
            link = &high->lower;
            high = high->lower;
        }
    }
    *link = low ? low : high;
}

static void insert(struct range_map *map, struct range range)
{
    if (!map->spare && ++map->node_count == LARGE_MAP)
        map->recent = memory_zeroed(RECENT_COUNT, sizeof(void *));
    struct range_node *node = map->spare ? map->spare : arena_zeroed(&map->nodes, 1, sizeof *node);
    map->spare = node->lower;
    node->range = range;
    node->priority = hash_bytes(&range, 2 * sizeof(uint64_t));
    struct range_node **link = &map->root;
    while (*link && (*link)->priority > node->priority)
        link = range.start < (*link)->range.start ? &(*link)->lower : &(*link)->higher;
    split(*link, range.start, &node->lower, &node->higher);
    *link = node;
}

static void erase(struct range_map *map, uint64_t start)
{
    struct range_node **link = &map->root;
    while (*link && (*link)->range.start != start)
        link = start < (*link)->range.start ? &(*link)->lower : &(*link)->higher;
    struct range_node *node = *link;
    if (!node)
        return;
    join(link, node->lower, node->higher);
    node->range = (struct range){0};
    node->lower = map->spare;
    map->spare = node;
}

const struct range *range_map_first(const struct range_map *map, uint64_t start, uint64_t end)
{
    const struct range *found = NULL;
    for (const struct range_node *node = map->root; node;) {
        if (node->range.end > start) {
            found = &node->range;
            node = node->lower;
        } else {
            node = node->higher;
        }
    }
    return found && found->start < end && start < end ? found : NULL;
}

static bool holds(const struct range_node *node, uint64_t address)
{
    return address - node->range.start < node->range.end - node->range.start;
}

/* A node is never freed, and an erased one holds nothing. So a remembered node that holds the address is right. */
void *range_map_at(const struct range_map *map, uint64_t address)
{
    size_t slot = address / RECENT_GRAIN % RECENT_COUNT;
    if (map->recent && map->recent[slot] && holds(map->recent[slot], address))
        return map->recent[slot]->range.value;
    const struct range_node *node = map->root;
    while (node && !holds(node, address))
        node = address < node->range.start ? node->lower : node->higher;
    if (map->recent && node)
        map->recent[slot] = node;
    return node ? node->range.value : NULL;
}

void range_map_clear(struct range_map *map, uint64_t start, uint64_t end)
{
    for (const struct range *found; (found = range_map_first(map, start, end));) {
        struct range old = *found;
        erase(map, old.start);
        if (old.start < start)
            insert(map, (struct range){.start = old.start, .end = start, .value = old.value});
        if (old.end > end)
            insert(map, (struct range){.start = end, .end = old.end, .value = old.value});
    }
}

void range_map_set(struct range_map *map, uint64_t start, uint64_t end, void *value)
{
    range_map_clear(map, start, end);
    if (start < end)
        insert(map, (struct range){.start = start, .end = end, .value = value});
}

void range_map_free(struct range_map *map)
{
    free(map->recent);
    arena_free(&map->nodes);
    *map = (struct range_map){0};
}
