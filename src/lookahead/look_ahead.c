#include "lookahead/look_ahead.h"

#include "lookahead/observe/access_observer.h"
#include "lookahead/observe/flow_observer.h"
#include "lookahead/observe/path_observer.h"

/* What follows a blind guess counts only once it has gone on for this long without another. */
enum { SETTLED_LENGTH = 2000, SLICE_LENGTH = 24000, UNSETTLED_LIMIT = 20000 };

#define LEAST_SAMPLED_SHARE 0.1

struct look_ahead {
    struct walker walker;
    struct flow_observer flow;
    struct access_observer accesses;
    struct path_observer paths;
    struct counter_observer counters;
    struct sharing_observer sharing;
    struct walk_result result;
};

struct look_ahead *look_ahead_new(void)
{
    struct look_ahead *look_ahead = memory_zeroed(1, sizeof *look_ahead);
    look_ahead->walker.machine.may_guess = true;
    return look_ahead;
}

/* Returns the first slice that is not cut short by a blind guess, and counts the guesses in it. */
static struct walk_slice settle(struct look_ahead *look_ahead, const struct walk_request *request)
{
    struct walker *walker = &look_ahead->walker;
    for (uint64_t spent = 0;;) {
        const struct code_block *left_before = walker->guesser.left_at;
        walker->machine.guesses = 0;
        struct walk_slice slice = walker_run(walker, MIN(request->instruction_limit, SLICE_LENGTH));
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

static void observe(struct look_ahead *look_ahead, const struct walk_request *request, const struct walk_slice *slice)
{
    bool is_first = !look_ahead->result.instructions;
    if (is_first) {
        flow_observer_clear(&look_ahead->flow);
        path_observer_clear(&look_ahead->paths);
        counter_observer_clear(&look_ahead->counters);
        predictor_forget_history(&request->knowledge->predictor);
        access_observer_take(&look_ahead->accesses, slice, &request->space);
        sharing_observer_take(&look_ahead->sharing, slice);
    }
    flow_observer_add(&look_ahead->flow, slice, is_first, &look_ahead->walker, &request->knowledge->predictor);
    path_observer_add(&look_ahead->paths, slice);
    counter_observer_add(&look_ahead->counters, slice);
    look_ahead->result.instructions += slice->instructions;
}

/* A long walk gives the program time to move its data, so one that derails late keeps the slices before that. */
static void go_on(struct look_ahead *look_ahead, const struct walk_request *request)
{
    struct walk_result *result = &look_ahead->result;
    while (!result->stop && result->instructions < request->instruction_limit &&
           !request->is_out_of_time(request->space.memory.context)) {
        struct walk_slice slice =
            walker_run(&look_ahead->walker, MIN(request->instruction_limit - result->instructions, SLICE_LENGTH));
        if (walk_has_derailed(slice.stop))
            return;
        observe(look_ahead, request, &slice);
        result->stop = slice.ends_in_blind_guess ? WALK_UNKNOWN_BRANCH : slice.stop;
    }
}

static void sum_up(struct look_ahead *look_ahead, const struct walk_request *request)
{
    struct walk_result *result = &look_ahead->result;
    struct observations *out = &result->observations;
    flow_observer_finish(&look_ahead->flow, &request->space, out);
    access_observer_finish(&look_ahead->accesses, &request->knowledge->cache.arena, request->era, out);
    path_observer_finish(&look_ahead->paths, &request->space, out);
    sharing_observer_finish(&look_ahead->sharing, &request->knowledge->lines, &request->snapshot->sample, out);
    result->counter_count = counter_observer_finish(&look_ahead->counters, result->counters);
}

struct walk_result *look_ahead_walk(struct look_ahead *look_ahead, const struct walk_request *request)
{
    struct walker *walker = &look_ahead->walker;
    struct walk_result *result = &look_ahead->result;
    if (!walker_start(walker, &request->knowledge->cache, &request->space, request->snapshot, request->stack_pointer,
                      request->chunk_limit))
        return NULL;
    struct walk_slice slice = settle(look_ahead, request);
    observations_clear(&result->observations);
    *result = (struct walk_result){.stop = slice.stop, .observations = result->observations};
    bool is_unsettled = walker->guesser.blind_count && slice.instructions < SETTLED_LENGTH;
    if (walker->guesser.left_at && (is_unsettled || walk_has_derailed(slice.stop)))
        walker->guesser.left_at->leads_astray = true;
    if (is_unsettled || walk_has_derailed(slice.stop) || !slice.instructions) {
        result->stop = walker->guesser.blind_count ? WALK_UNKNOWN_BRANCH : slice.stop;
        result->instructions = slice.instructions;
        return result;
    }
    observe(look_ahead, request, &slice);
    if (request->has_many_samples && slice.instructions >= SETTLED_LENGTH &&
        flow_observer_sampled_share(&look_ahead->flow, &request->space) < LEAST_SAMPLED_SHARE) {
        result->stop = WALK_STRAYED;
        return result;
    }
    go_on(look_ahead, request);
    result->guesses = walker->machine.guesses;
    sum_up(look_ahead, request);
    return result;
}

void look_ahead_free(struct look_ahead *look_ahead)
{
    if (!look_ahead)
        return;
    walker_free(&look_ahead->walker);
    flow_observer_free(&look_ahead->flow);
    access_observer_free(&look_ahead->accesses);
    path_observer_free(&look_ahead->paths);
    counter_observer_free(&look_ahead->counters);
    observations_free(&look_ahead->result.observations);
    free(look_ahead);
}

void process_knowledge_free(struct process_knowledge *knowledge)
{
    block_cache_free(&knowledge->cache);
    touched_lines_free(&knowledge->lines);
}
