/*
 * macOS keeps its own libraries in no files of their own, but in one cache that is mapped whole into every process,
 * hotasm's too. The layout is that of dyld's dyld_cache_format.h.
 */
#pragma once

#include "base/bytes.h"

#include <stdbool.h>

struct cached_image {
    const char *path;
    uint64_t position, size; /* Of its header and code, from the start of the cache. */
};

/* `cache` is the whole of it, as it is in memory. */
bool shared_cache_find_path(struct bytes cache, const char *path, struct cached_image *image);
bool shared_cache_find_position(struct bytes cache, uint64_t position, struct cached_image *image);

/* Returns hotasm's own cache, on macOS only. Every process of our architecture has the same one at the same address. */
struct bytes shared_cache_of_host(void);
