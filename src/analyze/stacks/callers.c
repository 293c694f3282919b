#include "analyze/stacks/callers.h"

#include "profile/model/library_role.h"

/*
 * A chain starts with the caller. It goes on with the last library function and the program's call of that, or else
 * with the next caller. So a kernel function gives "vfs_read, ..., read, load_table", whatever way it went in between.
 */
static struct caller_chain chain_of(struct analysis_cache *cache, const struct call_path *path)
{
    struct caller_walk walk = calls_walk(&cache->profile->calls, path);
    struct caller_chain nearest = {0};
    struct chain_link previous = {0};
    size_t depth = 0;
    bool has_own = false, recursed = false;
    /* An interpreter's code is called by the method that it runs. */
    const struct call_site *site =
        path->interpreted ? &cache->profile->calls.sites.items[path->interpreted - 1] : caller_walk_next(&walk);
    for (; site; site = caller_walk_next(&walk))
        for (const struct frame *frame = analysis_cache_call_frame(cache, site); frame; frame = frame->caller) {
            /* A recursion is one link, or it would fill the chain. */
            struct chain_link link = {.method = frame->method,
                                      .file = frame->file,
                                      .line = frame->line,
                                      .code = site->code,
                                      .follows_gap = recursed};
            recursed = link.method == previous.method && link.file == previous.file;
            if (recursed)
                continue;
            bool is_own = method_is_programs_own(site->code, frame->method, frame->file);
            if (depth < CHAIN_LIMIT)
                nearest.links[nearest.link_count++] = link;
            if (is_own && depth >= CHAIN_LIMIT) {
                previous.follows_gap = true;
                nearest.links[1] = previous;
                nearest.links[2] = link;
            }
            has_own |= is_own;
            if (depth++ && has_own)
                return nearest;
            previous = link;
        }
    return nearest;
}

static uint64_t hash_of(const struct caller_chain *chain)
{
    uint64_t parts[CHAIN_LIMIT][3] = {0};
    for (size_t i = 0; i < chain->link_count; i++) {
        parts[i][0] = (uintptr_t)chain->links[i].method;
        parts[i][1] = (uintptr_t)chain->links[i].file;
        parts[i][2] = (uint64_t)chain->links[i].line << 1 | chain->links[i].follows_gap;
    }
    return hash_bytes(parts, sizeof parts);
}

static int hottest_first(const void *left, const void *right)
{
    const struct caller_chain *a = left, *b = right;
    ORDER_BY(tallies_compare(a->tally, b->tally, a->event_count), 0);
    ORDER_BY(a->order, b->order);
    return 0;
}

void callers_find(struct analysis_cache *cache, struct arena *arena, struct region *region)
{
    const struct profile *profile = cache->profile;
    AUTO(map_free) struct map numbers = {0};
    chain_list chains = {0};
    for (const struct call_path *path = NULL; (path = calls_next_path(&profile->calls, region->code, path));) {
        if (!path->has_stack || path->offset < region->start || path->offset >= region->end)
            continue;
        struct caller_chain chain = chain_of(cache, path);
        uint64_t hash = hash_of(&chain), number = map_get(&numbers, hash, (uintptr_t)chain.links->method);
        if (!number) {
            chain.tally = arena_zeroed(arena, region->event_count, sizeof *chain.tally);
            chain.event_count = region->event_count;
            chain.order = chains.count;
            vector_push(&chains, chain);
            map_set(&numbers, hash, (uintptr_t)chain.links->method, number = chains.count);
        }
        tally_add(&chains.items[number - 1].tally[path->event], path->tally);
    }
    vector_sort(&chains, hottest_first);
    region->callers = chains;
}
