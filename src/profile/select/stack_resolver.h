/* Turns a block's stored stacks into call sites. Each caller is the code that was at its address at the sample's time.
 */
#pragma once

#include "profile/select/calls_builder.h"
#include "profile/select/code_builder.h"

/* Start with all zeros but for the first three fields. */
struct stack_resolver {
    struct code_builder *codes;
    struct calls_builder *calls;
    struct address_spaces *spaces;
    struct stack_tree tree;
    VECTOR(struct resolved_stack) resolved;
    struct map resolved_numbers; /* It finds a stack of this block by its innermost caller. */
    VECTOR(uint32_t) sites;
    VECTOR(struct known_address) addresses;
    struct map address_numbers;
};

/* Call this each time that a block's stacks have been decoded into `tree`. */
void stack_resolver_start_block(struct stack_resolver *resolver);

/* Returns the index plus 1 of the site that stands for the sample's bytecode, or 0. */
uint32_t stack_resolver_find_bytecode(struct stack_resolver *resolver, const struct sample *sample);

/* Sets the `stack`, `has_stack` and `end` of the path, for the block's sample with this index. */
void stack_resolver_find(struct stack_resolver *resolver, const struct sample *sample, size_t index,
                         struct call_path *path);

void stack_resolver_free(struct stack_resolver *resolver);
