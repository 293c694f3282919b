#include "capture/code/code_pages.h"

enum { PAGE_LIMIT = 4096, SHAPE_LIMIT = 1 << 17 };

struct code_page *code_pages_find(struct code_pages *pages, uint64_t position)
{
    struct code_page *page = map_get_pointer(&pages->pages, position / CODE_PAGE_SIZE, 0);
    if (!page) {
        page = arena_zeroed(&pages->arena, 1, sizeof *page);
        map_set_pointer(&pages->pages, position / CODE_PAGE_SIZE, 0, page);
    }
    return page;
}

struct bytes code_page_bytes(const struct code_page *page, uint64_t position)
{
    size_t offset = position % CODE_PAGE_SIZE;
    return offset < page->size ? (struct bytes){.data = page->bytes + offset, .size = page->size - offset}
                               : (struct bytes){0};
}

struct frame_shape code_pages_shape(struct code_pages *pages, const struct shape_search *search, uint64_t address,
                                    uint64_t position, uint64_t version)
{
    const struct frame_shape *known = map_get_pointer(&pages->shapes, position, version);
    if (known)
        return *known;
    struct frame_shape shape = frame_shape_find(search, address);
    map_set_pointer(&pages->shapes, position, version, arena_copy(&pages->arena, &shape, sizeof shape));
    return shape;
}

void code_pages_trim(struct code_pages *pages)
{
    if (pages->pages.count > PAGE_LIMIT || pages->shapes.count > SHAPE_LIMIT)
        code_pages_free(pages);
}

void code_pages_free(struct code_pages *pages)
{
    map_free(&pages->pages);
    map_free(&pages->shapes);
    arena_free(&pages->arena);
}
