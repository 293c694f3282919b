/* The translations of one process's code. Each walk checks them against the code that is in memory then. */
#pragma once

#include "lookahead/machine/translation.h"
#include "lookahead/walk/walk_space.h"

enum { BLOCK_INSTRUCTION_LIMIT = 48, BLOCK_OP_LIMIT = 1024 };

/* Instructions that run one after another. An instruction that stops a walk is a block by itself. */
struct code_block {
    uint64_t address, end;
    struct site *last; /* This is the site of its last instruction. */
    const struct micro_op *ops;
    const uint8_t *bytes;
    struct code_block *successors[2];  /* These are where it last went, if it was not taken and if it was. */
    uint32_t number;                   /* Blocks are numbered from 0. */
    uint32_t checked_in;               /* This is the number of the last walk that found it in memory. */
    uint32_t run_tally, path_position; /* These are the observers'. */
    uint8_t instructions, loads, stores;
    uint8_t flow, role;
    bool is_indirect;
    bool leads_astray, astray_way; /* A walk guessed that way at its branch, and got nowhere. */
};

/* Set the first two fields, and leave the rest as zeros. */
struct block_cache {
    const struct translator *translator;
    unsigned instruction_limit; /* A block has at most this many, and at most BLOCK_INSTRUCTION_LIMIT. */
    struct map blocks, sites;
    struct arena arena;
    op_list ops;
    uint32_t block_count, walk_number;
};

/* Returns the translator for an architecture, or NULL if there is none. */
const struct translator *translator_find(const struct isa *isa);

/* Returns NULL if the code cannot be read, and `memory` then says why. */
struct code_block *block_cache_find(struct block_cache *cache, const struct walk_space *space,
                                    struct walk_memory *memory, uint64_t address);

/* Empties the cache, which can then be used again. */
void block_cache_free(struct block_cache *cache);
