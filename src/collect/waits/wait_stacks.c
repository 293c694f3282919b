#include "collect/waits/wait_stacks.h"

enum { SECOND_LOOK_LIMIT = 3 };

/* The kernel's frames are left out, since a look cannot see them, and a wait should read the same either way. */
static void walk_user_frames(struct stack_walker *walker, struct snapshot *snapshot)
{
    struct sample *sample = &snapshot->sample;
    stack_walker_walk(walker, snapshot);
    uint32_t skipped = sample->mode == MODE_USER ? 0 : MIN(sample->kernel_caller_count + 1, sample->caller_count);
    *sample = (struct sample){.time = sample->time,
                              .address = snapshot->registers.values[PROGRAM_COUNTER],
                              .pid = sample->pid,
                              .tid = sample->tid,
                              .callers = sample->callers ? sample->callers + skipped : NULL,
                              .caller_count = sample->caller_count - skipped,
                              .stack_end = sample->stack_end,
                              .is_on_monitor = stack_walker_found_monitor(walker, sample->pid)};
}

void wait_stacks_keep_leaving(struct followed_thread *thread, const struct snapshot *snapshot)
{
    size_t callers_size = snapshot->sample.caller_count * sizeof(uint64_t);
    struct buffer copy = {0};
    buffer_add(&copy, snapshot, sizeof *snapshot);
    buffer_add(&copy, snapshot->sample.callers, callers_size);
    buffer_add(&copy, snapshot->stack.data, snapshot->stack.size);
    free(thread->leaving);
    thread->leaving = (struct snapshot *)(void *)copy.data;
    thread->leaving->sample.callers = (const uint64_t *)(thread->leaving + 1);
    thread->leaving->stack.data = copy.data + sizeof *snapshot + callers_size;
}

void wait_stacks_take_switch(struct stack_walker *walker, struct followed_thread *thread, bool has_blocked)
{
    AUTO_FREE struct snapshot *snapshot = thread->leaving;
    thread->leaving = NULL;
    if (!snapshot || !has_blocked || !registers_know(&snapshot->registers, walker->convention->stack_pointer))
        return;
    walk_user_frames(walker, snapshot);
    capture_code_of(walker->capture, &snapshot->sample);
    wait_ledger_set_stack(&thread->ledger, &snapshot->sample, true);
}

bool wait_stacks_need_look(const struct followed_thread *thread)
{
    const struct wait_ledger *ledger = &thread->ledger;
    return !ledger->has_stack ||
           (ledger->stack.stack_end != STACK_END_WHOLE && thread->second_looks < SECOND_LOOK_LIMIT);
}

static bool has_stayed_blocked(const struct followed_thread *thread)
{
    struct scheduler_totals totals;
    return thread_read_totals(thread->pid, thread->tid, &totals) && totals.turns == thread->turns_at_look;
}

static void read_stack(struct stack_walker *walker, struct followed_thread *thread)
{
    struct scheduler_totals totals;
    uint64_t stack_pointer, address;
    if (!thread_read_totals(thread->pid, thread->tid, &totals))
        return;
    bool is_same_wait =
        thread->ledger.has_stack && ((thread->ledger.is_from_switch && thread->clock.state == THREAD_BLOCKED) ||
                                     totals.turns == thread->turns_at_look);
    if (is_same_wait && !wait_stacks_need_look(thread))
        return;
    thread->turns_at_look = totals.turns;
    thread->second_looks = is_same_wait ? thread->second_looks + 1 : 0;
    if (!is_same_wait)
        wait_ledger_drop_stack(&thread->ledger);
    if (!thread_read_blocked_position(thread->pid, thread->tid, &stack_pointer, &address))
        return;
    struct snapshot snapshot = snapshot_of_sample(
        (struct sample){.time = clock_now(), .address = address, .pid = thread->pid, .tid = thread->tid});
    snapshot.is_held = true;
    registers_set(&snapshot.registers, walker->convention->stack_pointer, stack_pointer);
    walk_user_frames(walker, &snapshot);
    bool is_in_unknown_code = snapshot.sample.stack_end == STACK_END_NO_CODE && !snapshot.sample.caller_count;
    if (is_in_unknown_code || !has_stayed_blocked(thread))
        return;
    capture_code_of(walker->capture, &snapshot.sample);
    wait_ledger_set_stack(&thread->ledger, &snapshot.sample, false);
}

void wait_stacks_look(struct stack_walker *walker, struct followed_thread *thread)
{
    read_stack(walker, thread);
    uint64_t now = clock_now(), previous = thread->looked_at ? thread->looked_at : thread->clock.since;
    if (thread->clock.state == THREAD_UNKNOWN && thread->ledger.has_stack && previous < now)
        wait_ledger_add_look(&thread->ledger, previous, now);
    thread->looked_at = now;
}
