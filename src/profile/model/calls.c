#include "profile/model/calls.h"

const struct call_site *calls_site(const struct calls *calls, uint32_t number)
{
    return number ? &calls->sites.items[number - 1] : NULL;
}

struct caller_walk calls_walk(const struct calls *calls, const struct call_path *path)
{
    return (struct caller_walk){.calls = calls, .site = path->site};
}

const struct call_site *caller_walk_next(struct caller_walk *walk)
{
    const struct call_site *site = calls_site(walk->calls, walk->site);
    walk->site = site ? site->outer : 0;
    return site;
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

    map_free(&calls->last_paths);
}
