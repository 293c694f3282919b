#include "capture/macho/shared_cache.h"

#include "base/cursor.h"

#define MAGIC "dyld_v1"

enum { MAPPINGS_FIELD = 0x10, IMAGES_FIELD = 0x88, UUID_SIZE = 16 };

static struct cursor cursor_at(struct bytes cache, uint64_t position)
{
    struct cursor cursor = cursor_over(cache);
    cursor_take(&cursor, position);
    return cursor;
}

/* Searches by `path`, or by `position` if the path is NULL. */
static bool find(struct bytes cache, const char *path, uint64_t position, struct cached_image *image)
{
    if (cache.size < IMAGES_FIELD || memcmp(cache.data, MAGIC, strlen(MAGIC)) != 0)
        return false;
    struct cursor header = cursor_at(cache, MAPPINGS_FIELD), first_mapping = cursor_at(cache, cursor_u32(&header));
    uint64_t base = cursor_u64(&first_mapping);
    header = cursor_at(cache, IMAGES_FIELD);
    struct cursor images = cursor_at(cache, cursor_u64(&header));
    for (uint64_t count = cursor_u64(&header); count && cursor_left(&images); count--) {
        cursor_take(&images, UUID_SIZE);
        image->position = cursor_u64(&images) - base;
        image->size = cursor_u32(&images);
        struct cursor name = cursor_at(cache, cursor_u32(&images));
        if (!path && position - image->position >= image->size)
            continue;
        image->path = cursor_string(&name);
        if (!images.failed && (!path || strcmp(path, image->path) == 0))
            return true;
    }
    return false;
}

bool shared_cache_find_path(struct bytes cache, const char *path, struct cached_image *image)
{
    return find(cache, path, 0, image);
}

bool shared_cache_find_position(struct bytes cache, uint64_t position, struct cached_image *image)
{
    return find(cache, NULL, position, image);
}
