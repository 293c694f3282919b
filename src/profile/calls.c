#include "profile/calls.h"

#include "profile/profile.h"

static uint64_t place_key(const struct code *code, uint32_t offset)
{
    return (uint64_t)code->number << 32 | offset;
}

uint32_t calls_add_site(struct calls *calls, struct call_site site)
{
    uint64_t place = place_key(site.code, site.offset), number = map_get(&calls->site_numbers, place, site.outer);
    if (!number) {
        vector_push(&calls->sites, site);
        map_set(&calls->site_numbers, place, site.outer, number = calls->sites.count);
    }
    return (uint32_t)number;
}

uint32_t calls_add_path(struct calls *calls, struct call_path path)
{
    uint64_t place = place_key(path.code, path.offset);
    uint64_t context = (uint64_t)path.site << 32 | (uint64_t)path.event << 8 | (uint64_t)path.state << 1 | path.exact;
    uint64_t number = map_get(&calls->path_numbers, place, context);
    if (number) {
        tally_add(&calls->paths.items[number - 1].tally, path.tally);
        return (uint32_t)number;
    }
    path.next = (uint32_t)map_get(&calls->last_paths, path.code->number, 0);
    vector_push(&calls->paths, path);
    map_set(&calls->path_numbers, place, context, calls->paths.count);
    map_set(&calls->last_paths, path.code->number, 0, calls->paths.count);
    return (uint32_t)calls->paths.count;
}

const struct call_site *calls_site(const struct calls *calls, uint32_t number)
{
    return number ? &calls->sites.items[number - 1] : NULL;
}

const struct call_path *calls_next_path(const struct calls *calls, const struct code *code,
                                        const struct call_path *previous)
{
    uint64_t number = previous ? previous->next : map_get(&calls->last_paths, code->number, 0);
    return number ? &calls->paths.items[number - 1] : NULL;
}

void calls_free(struct calls *calls)
{
    vector_free(&calls->sites);
    vector_free(&calls->paths);
    map_free(&calls->site_numbers);
    map_free(&calls->path_numbers);
    map_free(&calls->last_paths);
}
