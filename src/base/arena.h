/* An arena owns many allocations, and frees them all at once. A zeroed arena is empty. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left, block_size;
    struct map interned;
};

NEVER_NULL void *arena_zeroed(struct arena *arena, size_t count, size_t size);
NEVER_NULL void *arena_copy(struct arena *arena, const void *original, size_t size);
NEVER_NULL const char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
NEVER_NULL const char *arena_vformat(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Returns the arena's one copy of a string, so the pointer can serve as a key. NULL and "" give NULL. */
const char *arena_intern(struct arena *arena, const char *text);

void arena_free(struct arena *arena);
