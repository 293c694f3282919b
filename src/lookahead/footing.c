#include "lookahead/footing.h"

/* What follows a blind guess counts only once it has gone on for this long without another. */
enum { SETTLED_LENGTH = 2000, UNSETTLED_LIMIT = 20000, FIRST_LOOK_AFTER = 3000 };

enum {
    LOST_LIMIT = 40000,
    BLOCKS_FOR_A_LOOK = 7,
    CALLER_LIMIT = 64,
    FIRST_TRIES = 5,
    TRIES_IF_IT_SERVES = 8,
    PROMISING_LENGTH = 100,
    RETURN_LIMIT = 1 << 16,
    INSTRUCTIONS_FOR_A_GUESS = 200
};

enum { MEETINGS, SUCCESSES };

#define LEAST_SAMPLED_SHARE 0.2
#define LEAST_SAMPLED_AFTER_RETURN 0.6
/* A blind guess may lead into code that was busy once, as an interpreter is when a program starts. */
#define LEAST_SAMPLED_LATELY 0.15
#define LEAST_SAMPLED_AT_FIRST 0.03

static double sampled_share(const struct walk_slice *slice, const struct walk_space *space, enum nearness nearness)
{
    uint64_t blocks = 0, all = 0, sampled = 0;
    for (const struct walk_event *event = slice->events; event < slice->events + slice->event_count; event++) {
        if (event->kind != EVENT_BLOCK_END || blocks++ % BLOCKS_FOR_A_LOOK)
            continue;
        all += event->block->instructions;
        if (space->is_sampled(space->memory.context, event->block->address, nearness))
            sampled += event->block->instructions;
    }
    return (double)sampled / (double)MAX(all, 1);
}

/* A caller that ends its thread, or reports an error, shows that early. */
static bool starts_in_cold_code(const struct walk_slice *slice, const struct walk_space *space)
{
    return !slice->stop && !slice->ends_in_blind_guess &&
           sampled_share(slice, space, SAMPLED_LATELY) < LEAST_SAMPLED_AT_FIRST;
}

/* Returns the first slice that is not cut short by a blind guess, and counts the guesses in it. */
static struct walk_slice settle(struct walker *walker, const struct walk_request *request)
{
    for (uint64_t spent = 0;;) {
        const struct code_block *left_before = walker->guesser.left_at;
        walker->machine.guesses = 0;
        uint64_t length = MIN(request->instruction_limit, SLICE_LENGTH);
        struct walk_slice slice = walker_run(walker, MIN(length, FIRST_LOOK_AFTER));
        if (walker->guesser.blind_count && request->has_many_samples && starts_in_cold_code(&slice, &request->space))
            slice.stop = WALK_STRAYED;
        slice = walker_extend(walker, slice, length);
        bool tries_way_out = walker->guesser.left_at != left_before;
        spent += slice.instructions;
        if (!slice.ends_in_blind_guess)
            return slice;
        if (spent > UNSETTLED_LIMIT || (slice.instructions >= SETTLED_LENGTH && !tries_way_out)) {
            slice.stop = WALK_UNKNOWN_BRANCH;
            return slice;
        }
    }
}

/*
 * Stale data often leads into code for errors, which the program does not run, and which so has no samples. In a flat
 * profile, much of the code that it does run has none either.
 */
static bool is_lost(const struct walker *walker, const struct walk_request *request, struct walk_slice *slice,
                    double least_sampled)
{
    if (walk_has_derailed(slice->stop) || slice->instructions < SETTLED_LENGTH)
        return walk_has_derailed(slice->stop) || walker->guesser.blind_count;
    if (request->has_many_samples &&
        (sampled_share(slice, &request->space, SAMPLED_AROUND) < least_sampled * (1 - request->flatness) ||
         (walker->guesser.blind_count && sampled_share(slice, &request->space, SAMPLED_LATELY) < LEAST_SAMPLED_LATELY)))
        slice->stop = WALK_STRAYED;
    return slice->stop == WALK_STRAYED;
}

/* Returns true if the walk has found its way from there. A caller that goes on with the unknown result has not. */
static bool try_caller(struct walker *walker, const struct walk_request *request, const struct thread_registers *caller,
                       struct walk_slice *slice)
{
    walker_return_to(walker, caller);
    *slice = settle(walker, request);
    return walker->machine.guesses <= slice->instructions / INSTRUCTIONS_FOR_A_GUESS &&
           !is_lost(walker, request, slice, LEAST_SAMPLED_AFTER_RETURN);
}

/* The program may be holding what a caller needs, such as a pooled buffer, so it gets time between the tries. */
static bool try_often(struct walker *walker, const struct walk_request *request, const struct thread_registers *caller,
                      int tries, struct walk_slice *slice)
{
    while (!try_caller(walker, request, caller, slice))
        if (!--tries || slice->instructions >= SETTLED_LENGTH || !request->let_run(request->space.memory.context))
            return false;
    struct map *returns = &request->knowledge->returns;
    uint64_t address = caller->values[PROGRAM_COUNTER];
    map_set(returns, address, SUCCESSES, map_get(returns, address, SUCCESSES) + 1);
    return true;
}

/* A caller that has served before may fail by bad timing, so it gets more tries. One that never has soon gets few. */
static int tries_for(const struct walker *walker, const struct walk_request *request,
                     const struct thread_registers *caller)
{
    struct map *returns = &request->knowledge->returns;
    if (returns->count > RETURN_LIMIT)
        map_free(returns);
    uint64_t address = caller->values[PROGRAM_COUNTER];
    uint64_t meetings = map_get(returns, address, MEETINGS), successes = map_get(returns, address, SUCCESSES);
    /* The walk has come back to this caller by itself, and would only go the same way again. */
    if (!successes && caller->values[request->stack_pointer] <= walker->highest_stack)
        return 0;
    map_set(returns, address, MEETINGS, meetings + 1);
    if (TRIES_IF_IT_SERVES * successes > meetings)
        return TRIES_IF_IT_SERVES;
    return meetings < FIRST_TRIES || !(meetings & (meetings - 1));
}

/* Such a try went well, without the call's result, until the data that it read were wrong. */
static bool was_promising(const struct walker *walker, const struct walk_slice *slice)
{
    return slice->stop == WALK_TRAP && !walker->machine.guesses && walker->guesser.blind_count == 1 &&
           slice->instructions >= PROMISING_LENGTH && slice->instructions < SETTLED_LENGTH;
}

static bool go_on_in_a_caller(struct walker *walker, const struct walk_request *request, struct walk_slice *slice)
{
    const struct thread_registers *caller, *promising = NULL;
    for (size_t number = 0; walker->instructions < LOST_LIMIT && number < CALLER_LIMIT &&
                            (caller = request->caller(request->space.memory.context, request->snapshot, number));
         number++) {
        int tries = tries_for(walker, request, caller);
        if (tries && try_often(walker, request, caller, tries, slice))
            return true;
        if (tries == 1 && was_promising(walker, slice))
            promising = caller;
    }
    return promising && request->let_run(request->space.memory.context) &&
           try_often(walker, request, promising, TRIES_IF_IT_SERVES, slice);
}

bool footing_start(struct walker *walker, const struct walk_request *request)
{
    return walker_start(walker, &request->knowledge->cache, &request->space, request->snapshot, request->stack_pointer,
                        request->first_reads);
}

struct walk_slice footing_find(struct walker *walker, const struct walk_request *request)
{
    struct walk_slice slice = settle(walker, request);
    if (!is_lost(walker, request, &slice, LEAST_SAMPLED_SHARE))
        return slice;
    if (guesser_regret(&walker->guesser, slice.stop == WALK_STRAYED) && footing_start(walker, request)) {
        slice = settle(walker, request);
        if (!is_lost(walker, request, &slice, LEAST_SAMPLED_SHARE))
            return slice;
        guesser_regret(&walker->guesser, slice.stop == WALK_STRAYED);
    }
    struct walk_slice later;
    if (request->has_many_samples && go_on_in_a_caller(walker, request, &later))
        return later;
    return (struct walk_slice){.instructions = MIN(slice.instructions, SETTLED_LENGTH - 1),
                               .stop = walk_has_derailed(slice.stop) ? slice.stop : WALK_UNKNOWN_BRANCH};
}
