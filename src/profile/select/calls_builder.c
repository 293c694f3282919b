#include "profile/select/calls_builder.h"

#include "base/varint_layout.h"

static uint64_t address_key(const struct code *code, uint32_t offset)
{
    return (uint64_t)code->number << 32 | offset;
}

uint32_t calls_builder_add_site(struct calls_builder *builder, struct call_site site)
{
    struct calls *calls = builder->calls;
    uint64_t address = address_key(site.code, site.offset), number = map_get(&builder->site_numbers, address, 0);
    if (!number) {
        vector_push(&calls->sites, site);
        map_set(&builder->site_numbers, address, 0, number = calls->sites.count);
    }
    return (uint32_t)number - 1;
}

/* Returns the slot that holds an equal segment, or else the free one where it belongs. */
static uint32_t *find_slot(const struct calls_builder *builder, struct bytes segment)
{
    const struct buffer *all = &builder->calls->segments;
    size_t mask = builder->segment_capacity - 1;
    for (size_t at = hash_bytes(segment.data, segment.size) & mask;; at = (at + 1) & mask) {
        size_t number = builder->segment_table[at];
        if (!number ||
            (number - 1 + segment.size <= all->size && memcmp(all->data + number - 1, segment.data, segment.size) == 0))
            return &builder->segment_table[at];
    }
}

static void grow_table(struct calls_builder *builder)
{
    free(builder->segment_table);
    builder->segment_capacity = MAX(2 * builder->segment_capacity, 64);
    builder->segment_table = memory_zeroed(builder->segment_capacity, sizeof *builder->segment_table);
    for (struct cursor all = cursor_over(buffer_bytes(&builder->calls->segments)); cursor_left(&all);) {
        size_t start = all.position;
        for (uint64_t left = cursor_varint(&all) + 1; left; left--)
            cursor_varint(&all);
        *find_slot(builder, (struct bytes){.data = all.data + start, .size = all.position - start}) =
            (uint32_t)start + 1;
    }
}

static uint32_t add_segment(struct calls_builder *builder, const uint32_t *sites, size_t count, uint32_t outer)
{
    struct buffer *all = &builder->calls->segments;
    uint8_t encoded[(SEGMENT_DEPTH + 2) * VARINT_SIZE_LIMIT];
    size_t size = varint_encode(encoded, count);
    for (size_t i = 0; i < count; i++)
        size += varint_encode(encoded + size, sites[i]);
    size += varint_encode(encoded + size, outer);
    if (3 * builder->segment_count >= 2 * builder->segment_capacity)
        grow_table(builder);
    uint32_t *slot = find_slot(builder, (struct bytes){.data = encoded, .size = size});
    if (!*slot) {
        if (all->size >= UINT32_MAX)
            memory_exhausted();
        *slot = (uint32_t)all->size + 1;
        buffer_add(all, encoded, size);
        builder->segment_count++;
    }
    return *slot;
}

uint32_t calls_builder_add_stack(struct calls_builder *builder, const uint32_t *sites, size_t depth)
{
    uint32_t number = 0;
    for (size_t count; depth; depth -= count) {
        count = MIN(depth, SEGMENT_DEPTH);
        number = add_segment(builder, sites + depth - count, count, number);
    }
    return number;
}

uint32_t calls_builder_add_path(struct calls_builder *builder, struct call_path path, uint32_t address_index)
{
    struct calls *calls = builder->calls;
    uint64_t address = address_key(path.code, address_index);
    uint64_t context = (uint64_t)path.stack << 32 | (uint64_t)path.end << 1 | path.has_stack;
    uint64_t number = map_get(&builder->path_numbers, address, context);
    if (number) {
        tally_add(&calls->paths.items[number - 1].tally, path.tally);
        return (uint32_t)number;
    }
    path.next = (uint32_t)map_get(&calls->last_paths, path.code->number, 0);
    vector_push(&calls->paths, path);
    map_set(&builder->path_numbers, address, context, calls->paths.count);
    map_set(&calls->last_paths, path.code->number, 0, calls->paths.count);
    return (uint32_t)calls->paths.count;
}

void calls_builder_free(struct calls_builder *builder)
{
    map_free(&builder->site_numbers);
    map_free(&builder->path_numbers);
    free(builder->segment_table);
}
