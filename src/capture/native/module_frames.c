#include "capture/native/module_frames.h"

static const struct frame_rule no_rule;

const struct frame_rule *module_frames_rule(struct module_frames *frames, struct module_file *file,
                                            uint64_t file_offset)
{
    const struct frame_rule *known = map_get_pointer(&frames->rules, file_offset, 0);
    if (!known && module_file_open(file)) {
        struct native_file *native = file->native;
        const struct segment *segment = native_file_segment_at_offset(native, file_offset);
        struct frame_rule rule;
        bool is_found = segment && native->format->find_frame_rule &&
                        native->format->find_frame_rule(native, file_offset - segment->file_offset + segment->address,
                                                        &frames->arena, &rule);
        known = is_found ? arena_copy(&frames->arena, &rule, sizeof rule) : &no_rule;
        map_set_pointer(&frames->rules, file_offset, 0, known);
    }
    return known == &no_rule ? NULL : known;
}

/* A page may hold the end of one segment and the start of another. */
static void read_page(struct code_page *page, const struct native_file *native, uint64_t start)
{
    vector_each (segment, &native->segments) {
        uint64_t from = MAX(start, segment->file_offset);
        uint64_t to = MIN(start + sizeof page->bytes, segment->file_offset + segment->size);
        AUTO(buffer_free) struct buffer part = {0};
        if (!segment->is_code || from >= to ||
            !native->format->read(native, from - segment->file_offset + segment->address, to - from, &part))
            continue;
        memcpy(page->bytes + (from - start), part.data, part.size);
        page->size = MAX(page->size, to - start);
    }
}

struct bytes module_frames_code(struct module_frames *frames, struct module_file *file, uint64_t file_offset)
{
    struct code_page *page = code_pages_find(&frames->code, file_offset);
    if (!page->version && module_file_open(file))
        read_page(page, file->native, file_offset / CODE_PAGE_SIZE * CODE_PAGE_SIZE);
    page->version = 1;
    return code_page_bytes(page, file_offset);
}

void module_frames_free(struct module_frames *frames)
{
    map_free(&frames->rules);
    arena_free(&frames->arena);
    code_pages_free(&frames->code);
}
