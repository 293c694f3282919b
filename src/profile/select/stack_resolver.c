#include "profile/select/stack_resolver.h"

#include "base/clock.h"

/* The times for which an answer holds. All zeros is none. */
struct validity {
    uint64_t from, until;
};

struct resolved_caller {
    struct validity validity;
    uint32_t site, depth;
};

struct known_address {
    struct validity validity;
    struct code_offset at; /* Its code is NULL if nothing executable was there. */
};

static bool holds(struct validity validity, uint64_t time)
{
    return time >= validity.from && time < validity.until;
}

void stack_resolver_start_block(struct stack_resolver *resolver)
{
    resolver->calls->calls->has_stacks |= resolver->tree.innermost.count > 0;
    resolver->resolved.count = 0;
    vector_push(&resolver->resolved, {.validity = {.from = 0, .until = TIME_NEVER}});
    while (resolver->resolved.count <= resolver->tree.callers.count)
        vector_push(&resolver->resolved, {0});
}

static struct known_address find_address(struct stack_resolver *resolver, struct sample call)
{
    uint64_t context = (uint64_t)call.pid << 8 | call.mode;
    uint64_t number = map_get(&resolver->address_numbers, call.address, context);
    if (!number) {
        vector_push(&resolver->addresses, {0});
        map_set(&resolver->address_numbers, call.address, context, number = resolver->addresses.count);
    }
    struct known_address *known = &resolver->addresses.items[number - 1];
    if (!holds(known->validity, call.time)) {
        struct address_owner owner = address_spaces_find(resolver->spaces, &call);
        *known = (struct known_address){.validity = {.from = owner.from, .until = owner.until}};
        if (owner.gap != GAP_UNMAPPED)
            known->at = code_for_owner(resolver->codes, &owner, call.pid);
    }
    return *known;
}

/* What lies beyond an address that is no code cannot be trusted, so the stack ends before it. */
static void resolve(struct stack_resolver *resolver, const struct sample *sample, uint32_t number)
{
    struct caller caller = resolver->tree.callers.items[number - 1];
    struct resolved_caller outer = resolver->resolved.items[caller.outer];
    struct known_address known = find_address(resolver, sample_at_caller(sample, caller));
    struct call_site site = {.code = known.at.code, .offset = known.at.offset, .outer = outer.site};
    resolver->resolved.items[number] =
        (struct resolved_caller){.validity = {.from = MAX(outer.validity.from, known.validity.from),
                                              .until = MIN(outer.validity.until, known.validity.until)},
                                 .site = site.code ? calls_builder_add_site(resolver->calls, site) : 0,
                                 .depth = site.code ? outer.depth + 1 : 0};
}

void stack_resolver_find(struct stack_resolver *resolver, const struct sample *sample, size_t index,
                         struct call_path *path)
{
    if (!resolver->tree.innermost.count)
        return;
    uint32_t innermost = resolver->tree.innermost.items[index];
    for (uint32_t at = innermost; at && !holds(resolver->resolved.items[at].validity, sample->time);
         at = resolver->tree.callers.items[at - 1].outer)
        vector_push(&resolver->pending, at);
    while (resolver->pending.count)
        resolve(resolver, sample, resolver->pending.items[--resolver->pending.count]);
    const struct resolved_caller *found = &resolver->resolved.items[innermost];
    uint64_t limit = resolver->calls->calls->depth_limit;
    path->site = found->site;
    path->state = limit && found->depth + 1 >= limit ? STACK_AT_LIMIT : STACK_TAKEN;
}

void stack_resolver_free(struct stack_resolver *resolver)
{
    stack_tree_free(&resolver->tree);
    vector_free(&resolver->resolved);
    vector_free(&resolver->pending);
    vector_free(&resolver->addresses);
    map_free(&resolver->address_numbers);
}
