#include "lookahead/look_ahead.h"

#include "lookahead/footing.h"
#include "lookahead/observe/access_observer.h"
#include "lookahead/observe/flow_observer.h"
#include "lookahead/observe/path_observer.h"

enum { LEAST_OF_WHOLE_STEPS = 50000 };

struct look_ahead {
    struct walker walker;
    struct flow_observer flow;
    struct access_observer accesses;
    struct path_observer paths;
    struct counter_observer counters;
    struct sharing_observer sharing;
    struct walk_result result;
    bool has_met_counter;
};

struct look_ahead *look_ahead_new(void)
{
    struct look_ahead *look_ahead = memory_zeroed(1, sizeof *look_ahead);
    look_ahead->walker.machine.may_guess = true;
    return look_ahead;
}

static bool is_step(const struct walk_event *event, uint64_t counter_address)
{
    return event->kind != EVENT_BLOCK_END && event->kind != EVENT_LOAD && event->site->address == counter_address;
}

/* Returns the part of a slice that lies between the counter's first step and the one that ends the walk. */
static struct walk_slice within_steps(struct look_ahead *look_ahead, const struct walk_slice *slice,
                                      uint64_t counter_address)
{
    const struct walk_event *first = slice->events, *end = slice->events + slice->event_count, *event;
    for (; first < end && !look_ahead->has_met_counter; first++)
        look_ahead->has_met_counter = is_step(first, counter_address);
    struct walk_slice part = {.events = first, .first_number = slice->first_number + (uint32_t)(first - slice->events)};
    for (event = first; event < end && !look_ahead->result.has_whole_steps; event++) {
        part.instructions += event->kind == EVENT_BLOCK_END ? event->block->instructions : 0;
        look_ahead->result.has_whole_steps =
            look_ahead->result.instructions + part.instructions >= LEAST_OF_WHOLE_STEPS &&
            is_step(event, counter_address);
    }
    part.event_count = (uint32_t)(event - first);
    return part;
}

static void begin_observing(struct look_ahead *look_ahead, const struct walk_request *request,
                            const struct walk_slice *slice)
{
    flow_observer_clear(&look_ahead->flow);
    path_observer_clear(&look_ahead->paths);
    counter_observer_clear(&look_ahead->counters);
    predictor_forget_history(&request->knowledge->predictor);
    access_observer_take(&look_ahead->accesses, slice, &request->space);
    sharing_observer_take(&look_ahead->sharing, slice);
    look_ahead->has_met_counter = false;
}

static void observe(struct look_ahead *look_ahead, const struct walk_request *request, const struct walk_slice *slice,
                    struct predictor *predictor)
{
    struct walk_slice part =
        request->counter_address ? within_steps(look_ahead, slice, request->counter_address) : *slice;
    flow_observer_add(&look_ahead->flow, &part, &look_ahead->walker, predictor);
    path_observer_add(&look_ahead->paths, &part);
    counter_observer_add(&look_ahead->counters, slice);
    look_ahead->result.instructions += part.instructions;
}

static bool has_seen_enough(const struct look_ahead *look_ahead, const struct walk_request *request)
{
    return look_ahead->result.has_whole_steps || look_ahead->counters.done.instructions >= request->instruction_limit ||
           (request->seeks_counter && counter_observer_has_slow_counter(&look_ahead->counters)) ||
           request->is_out_of_time(request->space.memory.context);
}

/* A long walk gives the program time to move its data, so one that derails late keeps the slices before that. */
static void go_on(struct look_ahead *look_ahead, const struct walk_request *request)
{
    struct walk_result *result = &look_ahead->result;
    while (!result->stop && !has_seen_enough(look_ahead, request)) {
        struct walk_slice slice =
            walker_run(&look_ahead->walker,
                       MIN(request->instruction_limit - look_ahead->counters.done.instructions, SLICE_LENGTH));
        if (walk_has_derailed(slice.stop))
            break;
        observe(look_ahead, request, &slice, NULL);
        result->stop = slice.ends_in_blind_guess ? WALK_UNKNOWN_BRANCH : slice.stop;
    }
    if (!result->has_whole_steps)
        result->instructions = look_ahead->counters.done.instructions;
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
    if (!footing_start(walker, request))
        return NULL;
    struct walk_slice slice = footing_find(walker, request);
    observations_clear(&result->observations);
    *result = (struct walk_result){.stop = slice.stop, .observations = result->observations};
    if (!slice.event_count) {
        result->instructions = slice.instructions;
        return result;
    }
    begin_observing(look_ahead, request, &slice);
    observe(look_ahead, request, &slice, &request->knowledge->predictor);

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
    map_free(&knowledge->returns);
    touched_lines_free(&knowledge->lines);
}
