#include "profile/model/calls.h"

static void enter_segment(struct caller_walk *walk, uint64_t number)
{
    walk->segment.position = number ? number - 1 : 0;
    walk->calls_left = number ? cursor_varint(&walk->segment) : 0;
}

struct caller_walk calls_walk(const struct calls *calls, const struct call_path *path)
{
    struct caller_walk walk = {.calls = calls, .segment = cursor_over(buffer_bytes(&calls->segments))};
    enter_segment(&walk, path->stack);
    return walk;
}

const struct call_site *caller_walk_next(struct caller_walk *walk)
{
    if (!walk->calls_left)
        return NULL;
    const struct call_site *site = &walk->calls->sites.items[cursor_varint(&walk->segment)];
    if (!--walk->calls_left)
        enter_segment(walk, cursor_varint(&walk->segment));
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
    buffer_free(&calls->segments);
    vector_free(&calls->paths);
    map_free(&calls->last_paths);
}
