#include "profile/select/stack_resolver.h"

#include "base/clock.h"

/* The times for which an answer holds. All zeros is none. */
struct validity {
    uint64_t from, until;
};

struct resolved_stack {
    struct validity validity;
    uint32_t number, depth;
    bool is_cut;
};

struct known_address {
    struct validity validity;
    bool is_code;
    uint32_t site;
};

static bool holds(struct validity validity, uint64_t time)
{
    return time >= validity.from && time < validity.until;
}

void stack_resolver_start_block(struct stack_resolver *resolver)
{
    resolver->calls->calls->has_stacks |= resolver->tree.innermost.count > 0;
    resolver->resolved.count = 0;
    map_free(&resolver->resolved_numbers);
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
        *known = (struct known_address){.validity = {.from = owner.from, .until = owner.until},
                                        .is_code = owner.gap != GAP_UNMAPPED};
        if (known->is_code) {
            struct code_offset at = code_for_owner(resolver->codes, &owner, call.pid);
            known->site =
                calls_builder_add_site(resolver->calls, (struct call_site){.code = at.code, .offset = at.offset});
        }
    }
    return *known;
}

static struct resolved_stack resolve(struct stack_resolver *resolver, const struct sample *sample, uint32_t innermost)
{
    struct validity validity = {.from = 0, .until = TIME_NEVER};
    const struct caller *callers = resolver->tree.callers.items;
    resolver->sites.count = 0;
    uint32_t at = innermost;
    for (; at; at = callers[at - 1].outer) {
        struct known_address known = find_address(resolver, sample_at_caller(sample, callers[at - 1]));
        validity = (struct validity){.from = MAX(validity.from, known.validity.from),
                                     .until = MIN(validity.until, known.validity.until)};
        /* What lies beyond an address that is no code cannot be trusted, so the stack ends before it. */
        if (!known.is_code)
            break;
        vector_push(&resolver->sites, known.site);
    }
    return (struct resolved_stack){
        .validity = validity,
        .number = calls_builder_add_stack(resolver->calls, resolver->sites.items, resolver->sites.count),
        .depth = (uint32_t)resolver->sites.count,
        .is_cut = at};
}

void stack_resolver_find(struct stack_resolver *resolver, const struct sample *sample, size_t index,
                         struct call_path *path)
{
    if (!resolver->tree.innermost.count)
        return;
    uint32_t innermost = resolver->tree.innermost.items[index];
    uint64_t number = map_get(&resolver->resolved_numbers, innermost, 0);
    if (!number) {
        vector_push(&resolver->resolved, {0});
        map_set(&resolver->resolved_numbers, innermost, 0, number = resolver->resolved.count);
    }
    struct resolved_stack *found = &resolver->resolved.items[number - 1];
    if (!holds(found->validity, sample->time))
        *found = resolve(resolver, sample, innermost);
    uint64_t limit = resolver->calls->calls->depth_limit;
    path->stack = found->number;
    path->has_stack = true;
    path->end = found->is_cut && sample->stack_end ? STACK_END_NO_CODE : sample->stack_end;
    if (!path->end && limit && found->depth + 1 >= limit)
        path->end = STACK_END_TOO_DEEP;
}

uint32_t stack_resolver_find_bytecode(struct stack_resolver *resolver, const struct sample *sample)
{
    struct known_address known =
        find_address(resolver, (struct sample){.time = sample->time, .address = sample->bytecode, .pid = sample->pid});
    return known.is_code && resolver->calls->calls->sites.items[known.site].code->flags & CODE_BYTECODES
               ? known.site + 1
               : 0;
}

void stack_resolver_free(struct stack_resolver *resolver)
{
    stack_tree_free(&resolver->tree);
    vector_free(&resolver->resolved);
    map_free(&resolver->resolved_numbers);
    vector_free(&resolver->sites);
    vector_free(&resolver->addresses);
    map_free(&resolver->address_numbers);
}
