#include "lookahead/walk/guesses.h"

enum { BLIND_LIMIT = 200, BLOCKS_TO_TRAP = 3, CALLS_TO_SAMPLES = 3, PROVEN_REPEATS = 8 };
enum promise { LEADS_TO_TRAP, UNSAMPLED, NEAR_SAMPLES, SAMPLED };

static uint64_t direct_target(const struct code_block *block)
{
    const struct micro_op *jump = block->ops;
    while (jump->kind != OP_JUMP)
        jump++;
    return jump->constant;
}

static bool has_samples(const struct walk_space *space, const struct code_block *block)
{
    return space->is_sampled(space->memory.context, block->address, SAMPLED_HERE) ||
           space->is_sampled(space->memory.context, block->end - 1, SAMPLED_HERE);
}

/* In a small program every callee lies near samples, even exit. So this looks at what a callee begins with. */
static enum promise promise_of_call(struct block_cache *cache, const struct walk_space *space,
                                    struct walk_memory *memory, uint64_t address)
{
    if (!space->is_sampled(space->memory.context, address, SAMPLED_AROUND))
        return UNSAMPLED;
    for (int i = 0; i < CALLS_TO_SAMPLES; i++) {
        const struct code_block *block = block_cache_find(cache, space, memory, address);
        if (block && has_samples(space, block))
            return SAMPLED;
        if (!block || block->is_indirect || (block->flow != FLOW_JUMP && block->flow != FLOW_CALL))
            break;
        address = direct_target(block);
    }
    return NEAR_SAMPLES;
}

static enum promise promise_of(struct block_cache *cache, const struct walk_space *space, struct walk_memory *memory,
                               uint64_t address)
{
    enum promise promise = UNSAMPLED;
    for (int i = 0; i < BLOCKS_TO_TRAP; i++) {
        const struct code_block *block = block_cache_find(cache, space, memory, address);
        if (!block || block->role == ROLE_TRAP || (block->flow == FLOW_STOP && block->ops->mode == WALK_TRAP))
            return LEADS_TO_TRAP;
        if (has_samples(space, block))
            promise = SAMPLED;
        if (block->is_indirect || (block->flow != FLOW_JUMP && block->flow != FLOW_CALL))
            break;
        address = direct_target(block);
        if (block->flow == FLOW_CALL && space->role_at(space->memory.context, address) == ROLE_TRAP)
            return LEADS_TO_TRAP;
        if (block->flow == FLOW_CALL)
            return promise == SAMPLED ? promise : promise_of_call(cache, space, memory, address);
    }
    return promise;
}

/*
 * A loop whose end depends on an unknown value would hold a walk for ever, and keep that value unknown. So a way that
 * has been chosen often gives way to the other.
 */
struct guess guesser_choose(struct guesser *guesser, struct block_cache *cache, const struct walk_space *space,
                            struct walk_memory *memory, struct code_block *block, uint64_t target)
{
    enum promise promises[] = {promise_of(cache, space, memory, block->end), promise_of(cache, space, memory, target)};
    if (block->leads_astray && promises[0] == promises[1] && promises[0] != LEADS_TO_TRAP)
        promises[block->astray_way] = LEADS_TO_TRAP;
    uint64_t counts[] = {map_get(&guesser->counts, block->number, 0), map_get(&guesser->counts, block->number, 1)};
    struct guess guess = {.kind = GUESS_PROVEN, .is_taken = promises[1] > promises[0]};
    if (promises[0] == promises[1]) {
        guess = (struct guess){.kind = promises[0] == LEADS_TO_TRAP ? GUESS_NONE : GUESS_BLIND,
                               .is_taken = counts[1] < counts[0]};
        guesser->tossed_at = block;
        guesser->tossed_way = guess.is_taken;
    } else if (promises[!guess.is_taken] != LEADS_TO_TRAP && !block->leads_astray && !counts[!guess.is_taken] &&
               counts[guess.is_taken] >= PROVEN_REPEATS) {
        guess = (struct guess){.kind = GUESS_BLIND, .is_taken = !guess.is_taken};
        guesser->left_at = block;
        guesser->tossed_at = NULL;
        guesser->left_way = guess.is_taken;
    }
    map_set(&guesser->counts, block->number, guess.is_taken, counts[guess.is_taken] + 1);
    if (guess.kind == GUESS_BLIND && ++guesser->blind_count > BLIND_LIMIT)
        guess.kind = GUESS_NONE;
    return guess;
}

bool guesser_regret(const struct guesser *guesser, bool has_strayed)
{
    if (guesser->left_at) {
        guesser->left_at->leads_astray = true;
        guesser->left_at->astray_way = guesser->left_way;
    }
    if (guesser->tossed_at && has_strayed) {
        guesser->tossed_at->leads_astray = true;
        guesser->tossed_at->astray_way = guesser->tossed_way;
    }
    return guesser->left_at || (guesser->tossed_at && has_strayed);
}

void guesser_free(struct guesser *guesser)
{
    map_free(&guesser->counts);
    *guesser = (struct guesser){0};
}
