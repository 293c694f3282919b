#include "base/arena.h"

#include <string.h>

/* Blocks start small, because most arenas hold little and each block is cleared. */
enum { FIRST_BLOCK_SIZE = 512, BLOCK_SIZE_LIMIT = 64 * 1024, ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *next;
    char bytes[];
};

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = memory_zeroed(1, sizeof *block + size);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        memory_exhausted();
    total = (MAX(total, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (total > BLOCK_SIZE_LIMIT / 4)
        return add_block(arena, total);
    if (total > arena->left) {
        arena->block_size = MIN(MAX(2 * MAX(arena->block_size, total), FIRST_BLOCK_SIZE), BLOCK_SIZE_LIMIT);
        arena->next = add_block(arena, arena->block_size);
        arena->left = arena->block_size;
    }
    arena->left -= total;
    arena->next += total;
    return arena->next - total;
}

void *arena_copy(struct arena *arena, const void *original, size_t size)
{
    void *copy = arena_zeroed(arena, size, 1);
    return size ? memcpy(copy, original, size) : copy;
}

const char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
{
    AUTO_FREE char *text = string_vformat(format, arguments);
    return arena_copy(arena, text, strlen(text) + 1);
}

const char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

const char *arena_intern(struct arena *arena, const char *text)
{
    if (!text || !*text)
        return NULL;
    size_t length = strlen(text);
    uint64_t hash = hash_bytes(text, length);
    for (uint64_t collisions = 0;; collisions++) {
        const char *known = map_get_pointer(&arena->interned, hash, collisions);
        if (!known) {
            known = arena_copy(arena, text, length + 1);
            map_set_pointer(&arena->interned, hash, collisions, known);
            return known;
        }
        if (strcmp(known, text) == 0)
            return known;
    }
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    map_free(&arena->interned);
    *arena = (struct arena){0};
}
