/* Turns a block's stored stacks into call sites: each caller is the code that was at its address at the sample's time.
 */
#pragma once

#include "profile/address_spaces.h"

/* Start with all zeros but for the first two fields. */
struct stack_resolver {
    struct profile *profile;
    struct address_spaces *spaces;
    struct stack_tree tree; /* Decode a block's into this, then call stack_resolver_start_block. */
    VECTOR(struct resolved_caller) resolved;
    VECTOR(uint32_t) pending;
    VECTOR(struct known_address) addresses;
    struct map address_numbers;
};

void stack_resolver_start_block(struct stack_resolver *resolver);

/* Sets the `site` and `state` of the path, for the block's sample with this index. */
void stack_resolver_find(struct stack_resolver *resolver, const struct sample *sample, size_t index,
                         struct call_path *path);

void stack_resolver_free(struct stack_resolver *resolver);
