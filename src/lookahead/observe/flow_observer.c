#include "lookahead/observe/flow_observer.h"

/* A few stale values are like fresh ones: a counter in memory, or a seed. An array that has been sorted since is not.
 */
enum { STALE_INPUT_LIMIT = 16, TARGET_LIMIT = 64, NEAR_JUMP = 1 << 20 };

void flow_observer_clear(struct flow_observer *observer)
{
    observer->runs.count = observer->branches.count = observer->targets.count = 0;
    observer->pending.event.block = NULL;
    map_free(&observer->target_numbers);
}

static inline struct branch_tally *count_outcome(struct flow_observer *observer, struct site *site,
                                                 enum verdict verdict)
{
    struct branch_tally *tally = tally_for(&observer->branches, site, site, site->branch_tally);
    tally->count++;
    tally->judged += verdict != VERDICT_NONE;
    tally->missed += verdict == VERDICT_MISS;
    return tally;
}

static void count_target(struct flow_observer *observer, struct predictor *predictor, const struct code_block *from,
                         uint64_t target, uint64_t receiver)
{
    /* Many calls share a stub's jump, and each of them is judged instead. */
    enum verdict verdict = from->role == ROLE_DISPATCH || !predictor
                               ? VERDICT_NONE
                               : predictor_judge(predictor, from->last, (uint16_t)(mixed_bits(target) >> 48 | 256));
    struct branch_tally *tally = count_outcome(observer, from->last, verdict);
    uint64_t key = target ^ mixed_bits(receiver),
             number = map_get(&observer->target_numbers, (uintptr_t)from->last, key);
    tally->taken++;
    if (!number && tally->target_count++ < TARGET_LIMIT) {
        vector_push(&observer->targets,
                    {.site = from->last, .target = target, .receiver = receiver, .is_jump = from->flow == FLOW_JUMP});
        map_set(&observer->target_numbers, (uintptr_t)from->last, key, number = observer->targets.count);
    }
    if (number)
        observer->targets.items[number - 1].count++;
}

/* A stub that calls or returns is itself what the call was for. */
static void follow_call(struct flow_observer *observer, struct walker *walker, struct predictor *predictor,
                        const struct code_block *reached)
{
    struct pending_call *call = &observer->pending;
    bool is_stub = reached->role == ROLE_STUB || reached->role == ROLE_DISPATCH;
    call->is_dispatched |= reached->role == ROLE_DISPATCH;
    if (is_stub && reached->flow != FLOW_CALL && reached->flow != FLOW_RETURN)
        return;
    const struct code_block *from = TAKE(call->event.block);
    if (!from->is_indirect && !call->is_dispatched)
        return;
    bool has_receiver =
        from->role == ROLE_JAVA && call->event.has_value && (call->is_dispatched || reached->role == ROLE_JAVA);
    count_target(observer, predictor, from, is_stub ? call->event.address : reached->address,
                 has_receiver
                     ? walker->space.class_of(walker->space.memory.context, &walker->machine.memory, call->event.value)
                     : 0);
}

/*
 * The program is ahead of the walk. So if the walk overwrites what it has loaded, the program has done so already, and
 * the load did not give what the program's own did.
 */
static void check_input(struct branch_tally *tally, const struct walk_slice *slice, const struct walk_event *event,
                        const struct walk_memory *memory)
{
    const struct walk_event *load = event->origin > tally->last_origin ? slice_event(slice, event->origin) : NULL;
    if (!load || tally->stale_inputs >= STALE_INPUT_LIMIT)
        return;
    tally->last_origin = event->origin;
    tally->stale_inputs += walk_memory_was_stored(memory, load->address);
}

void flow_observer_add(struct flow_observer *observer, const struct walk_slice *slice, struct walker *walker,
                       struct predictor *predictor)
{
    for (const struct walk_event *event = slice->events; event < slice->events + slice->event_count; event++) {
        if (event->kind != EVENT_BLOCK_END)
            continue;
        struct code_block *block = event->block;
        tally_for(&observer->runs, block, block, block->run_tally)->count++;
        if (observer->pending.event.block)
            follow_call(observer, walker, predictor, block);
        if (block->flow == FLOW_BRANCH && !event->is_guess) {
            bool is_taken = event->is_taken;
            struct branch_tally *tally = count_outcome(
                observer, block->last, predictor ? predictor_judge(predictor, block->last, is_taken) : VERDICT_NONE);
            tally->taken += is_taken;
            if (predictor)
                check_input(tally, slice, event, &walker->machine.memory);
        } else if (block->flow == FLOW_CALL) {
            observer->pending = (struct pending_call){.event = *event};
        } else if (block->is_indirect) {
            count_target(observer, predictor, block, event->address, 0);
        }
    }
}

/* Runs that follow on from each other and ran equally often are one. */
static void join_runs(struct observations *out)
{
    vector_sort(&out->runs, by_address);
    size_t kept = 0;
    vector_each (run, &out->runs) {
        struct observed_run *last = kept ? &out->runs.items[kept - 1] : NULL;
        if (last && last->address + last->size == run->address && last->count == run->count)
            last->size += run->size;
        else
            out->runs.items[kept++] = *run;
    }
    out->runs.count = kept;
}

void flow_observer_finish(struct flow_observer *observer, const struct walk_space *space, struct observations *out)
{
    void *context = space->memory.context;
    vector_each (run, &observer->runs)
        if (is_worth_keeping(space, run->block->last->address))
            vector_push(
                &out->runs,
                {.address = run->block->address, .size = run->block->end - run->block->address, .count = run->count});
    vector_each (branch, &observer->branches)
        if (is_worth_keeping(space, branch->site->address))
            vector_push(&out->branches, {.address = branch->site->address,
                                         .count = branch->count,
                                         .taken = branch->taken,
                                         .judged = branch->judged,
                                         .missed = branch->missed,
                                         .is_doubtful = branch->stale_inputs >= STALE_INPUT_LIMIT});
    vector_each (target, &observer->targets) {
        uint64_t distance = target->target - target->site->address;
        if (is_worth_keeping(space, target->site->address))
            vector_push(&out->targets,
                        {.address = target->site->address,
                         .count = target->count,
                         .name = space->name_code(context, target->target),
                         .receiver = target->receiver ? space->name_class(context, target->receiver) : 0,
                         .distance = target->is_jump && distance + NEAR_JUMP < 2 * NEAR_JUMP ? (int64_t)distance : 0});
    }
    join_runs(out);
    vector_sort(&out->branches, by_address);
    vector_sort(&out->targets, by_address);
}

void flow_observer_free(struct flow_observer *observer)
{
    vector_free(&observer->runs);
    vector_free(&observer->branches);
    vector_free(&observer->targets);
    map_free(&observer->target_numbers);
}
