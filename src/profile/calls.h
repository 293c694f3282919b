/* Samples by call stack. It is filled for recordings that have stacks, and for views that ask for it. */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "profile/tally.h"

#include <stdbool.h>

/* A call, with the calls that led to it. Numbers start at 1, and 0 is none. */
struct call_site {
    const struct code *code;
    uint32_t offset; /* Somewhere in the call instruction. */
    uint32_t outer;
};

enum stack_state {
    STACK_NOT_TAKEN,
    STACK_TAKEN,
    STACK_AT_LIMIT, /* As deep as the sampler goes. */
};

/* The samples of one spot that have the same callers. */
struct call_path {
    const struct code *code;
    uint32_t offset;
    uint16_t event;
    bool exact;
    uint8_t state;
    uint32_t site;
    uint32_t next; /* Another path in the same code. */
    struct tally tally;
};

/* All zeros is empty. */
struct calls {
    VECTOR(struct call_site) sites;
    VECTOR(struct call_path) paths;
    struct map site_numbers, path_numbers, last_paths;
    bool has_stacks;
    uint64_t depth_limit; /* 0 if not known. */
};

/* Each finds or adds one, and returns its number. The path's tally is added to that of an earlier one. */
uint32_t calls_add_site(struct calls *calls, struct call_site site);
uint32_t calls_add_path(struct calls *calls, struct call_path path);

/* NULL for 0. */
const struct call_site *calls_site(const struct calls *calls, uint32_t number);

/* Steps through the paths in one code. Start with NULL, which is also the end. */
const struct call_path *calls_next_path(const struct calls *calls, const struct code *code,
                                        const struct call_path *previous);

void calls_free(struct calls *calls);
