#include "profile/select/calls_builder.h"

static uint64_t address_key(const struct code *code, uint32_t offset)
{
    return (uint64_t)code->number << 32 | offset;
}

uint32_t calls_builder_add_site(struct calls_builder *builder, struct call_site site)
{
    struct calls *calls = builder->calls;
    uint64_t address = address_key(site.code, site.offset),
             number = map_get(&builder->site_numbers, address, site.outer);
    if (!number) {
        vector_push(&calls->sites, site);
        map_set(&builder->site_numbers, address, site.outer, number = calls->sites.count);
    }
    return (uint32_t)number;
}

uint32_t calls_builder_add_path(struct calls_builder *builder, struct call_path path)
{
    struct calls *calls = builder->calls;
    uint64_t address = address_key(path.code, path.offset);
    uint64_t context = (uint64_t)path.site << 32 | (uint64_t)path.event << 8 | (uint64_t)path.state << 1 | path.exact;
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
}
