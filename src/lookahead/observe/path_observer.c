#include "lookahead/observe/path_observer.h"

enum { LONGEST_PATH = 48, COUNTED_LIMIT = 1024, KEPT_LIMIT = 12, FEWEST_TURNS = 4 };

void path_observer_clear(struct path_observer *observer)
{
    observer->trail.count = observer->blocks.count = observer->frame_starts.count = observer->paths.count = 0;
    observer->latest = 0;
    map_free(&observer->numbers);
}

/* The hash is a sum, so that it does not matter at which block a turn was first seen to begin. */
static void count_path(struct path_observer *observer, size_t from)
{
    size_t length = observer->trail.count - from;
    if (length > LONGEST_PATH)
        return;
    uint64_t hash = 0;
    for (size_t i = from; i < observer->trail.count; i++)
        hash += mixed_bits(observer->trail.items[i]->address);
    if (!observer->latest || observer->paths.items[observer->latest - 1].hash != hash)
        observer->latest = map_get(&observer->numbers, hash, 0);
    if (!observer->latest && observer->paths.count < COUNTED_LIMIT) {
        vector_push(&observer->paths, {.hash = hash, .first = observer->blocks.count, .length = length});
        map_set(&observer->numbers, hash, 0, observer->latest = observer->paths.count);
        for (size_t i = from; i < observer->trail.count; i++)
            vector_push(&observer->blocks, observer->trail.items[i]);
    }
    if (observer->latest)
        observer->paths.items[observer->latest - 1].count++;
}

void path_observer_add(struct path_observer *observer, const struct walk_slice *slice)
{
    size_t frame_start = observer->frame_starts.count ? *vector_last(&observer->frame_starts) : 0;
    for (const struct walk_event *event = slice->events; event < slice->events + slice->event_count; event++) {
        if (event->kind != EVENT_BLOCK_END)
            continue;
        struct code_block *block = event->block;
        size_t position = block->path_position;
        if (position >= frame_start && position < observer->trail.count && observer->trail.items[position] == block) {
            count_path(observer, position);
            observer->trail.count = position + 1;
        } else {
            block->path_position = (uint32_t)observer->trail.count;
            vector_push(&observer->trail, block);
        }
        if (block->flow == FLOW_CALL) {
            vector_push(&observer->frame_starts, frame_start = observer->trail.count);
        } else if (block->flow == FLOW_RETURN) {
            observer->trail.count = frame_start;
            observer->frame_starts.count -= observer->frame_starts.count > 0;
            frame_start = observer->frame_starts.count ? *vector_last(&observer->frame_starts) : 0;
        }
    }
}

static int commonest_first(const void *left, const void *right)
{
    const struct path_tally *a = left, *b = right;
    ORDER_BY(b->count, a->count);
    ORDER_BY(a->first, b->first);
    return 0;
}

/* A path is stored from its lowest block on, so that each walk gives it the same form. */
static void add_path(const struct path_observer *observer, const struct path_tally *path, struct observations *out)
{
    struct code_block *const *blocks = observer->blocks.items + path->first;
    size_t lowest = 0;
    for (size_t i = 1; i < path->length; i++)
        lowest = blocks[i]->address < blocks[lowest]->address ? i : lowest;
    for (size_t i = 0; i < path->length; i++) {
        const struct code_block *block = blocks[(lowest + i) % path->length];
        struct observed_run *last = i ? vector_last(&out->paths) : NULL;
        if (last && last->address + last->size == block->address)
            last->size += block->end - block->address;
        else
            vector_push(&out->paths,
                        {.address = block->address, .size = block->end - block->address, .count = i ? 0 : path->count});
    }
}

void path_observer_finish(struct path_observer *observer, const struct walk_space *space, struct observations *out)
{
    size_t kept = 0;
    vector_sort(&observer->paths, commonest_first);
    vector_each (path, &observer->paths)
        if (path->count >= FEWEST_TURNS && is_worth_keeping(space, observer->blocks.items[path->first]->address) &&
            kept++ < KEPT_LIMIT)
            add_path(observer, path, out);
}

void path_observer_free(struct path_observer *observer)
{
    vector_free(&observer->trail);
    vector_free(&observer->blocks);
    vector_free(&observer->frame_starts);
    vector_free(&observer->paths);
    map_free(&observer->numbers);
}
