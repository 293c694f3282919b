/* Chooses the way at a branch whose condition a walk does not know. */
#pragma once

#include "lookahead/walk/block_cache.h"

enum guess_kind {
    GUESS_NONE,   /* There is nothing to go by. */
    GUESS_PROVEN, /* The other way is a trap, or has no samples where this one has. */
    /* The program may well go the other way. The walk then starts afresh, in the hope of knowing more by and by. */
    GUESS_BLIND,
};

struct guess {
    enum guess_kind kind;
    bool is_taken;
};

/* All zeros is the start of a walk. */
struct guesser {
    struct map counts;            /* This tells how often each way of each block has been chosen. */
    struct code_block *left_at;   /* Here the walk last left a way that was proven, to see whether a loop ends. */
    struct code_block *tossed_at; /* Here it last chose between two ways that were equally likely. */
    bool left_way, tossed_way;
    unsigned blind_count;
};

struct guess guesser_choose(struct guesser *guesser, struct block_cache *cache, const struct walk_space *space,
                            struct walk_memory *memory, struct code_block *block, uint64_t target);

/* The walk has got nowhere, so later ones are to avoid the ways that may be to blame. Returns false if none is. */
bool guesser_regret(const struct guesser *guesser, bool has_strayed);

void guesser_free(struct guesser *guesser);
