/* Adds call sites, stacks and paths to a profile, each only once. */
#pragma once

#include "profile/model/calls.h"

/* Start with all zeros but for `calls`. */
struct calls_builder {
    struct calls *calls;
    struct map site_numbers, path_numbers;
    /* This hash table holds only the segments' numbers, since a map's entries would be larger than the segments. */
    uint32_t *segment_table;
    size_t segment_count, segment_capacity;
};

/* Finds or adds the site, and returns its index. */
uint32_t calls_builder_add_site(struct calls_builder *builder, struct call_site site);

/* Finds or adds the stack of these sites' indexes, the innermost first, and returns its number. */
uint32_t calls_builder_add_stack(struct calls_builder *builder, const uint32_t *sites, size_t depth);

/* Adds the path, or adds its tally to that of an equal one, and returns its number. */
uint32_t calls_builder_add_path(struct calls_builder *builder, struct call_path path, uint32_t address_index);

void calls_builder_free(struct calls_builder *builder);
