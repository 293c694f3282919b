/*
 * macOS keeps its own libraries in no files of their own, but in one cache that is mapped whole into every process,
 * hotasm's too. The layout is that of dyld's dyld_cache_format.h.
 */
#pragma once

#include "base/bytes.h"

#include <stdbool.h>

struct cached_image {
    const char *path;
    /* These cover the image's header and code. The position counts from the start of the cache. */
    uint64_t position, size;
};

/* These find an image by its path, or by a position inside it. `cache` is the whole cache as it is in memory. */
bool shared_cache_find_path(struct bytes cache, const char *path, struct cached_image *image);
bool shared_cache_find_position(struct bytes cache, uint64_t position, struct cached_image *image);

/* Returns hotasm's own cache, on macOS only. Every process of our architecture has the same one at the same address. */
struct bytes shared_cache_of_host(void);
