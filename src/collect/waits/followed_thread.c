#include "collect/waits/followed_thread.h"

void followed_thread_enter(struct followed_thread *thread, enum thread_state state, uint64_t time,
                           const struct time_accounts *accounts)
{
    struct thread_clock *clock = &thread->clock;
    if (accounts->with_stacks && clock->state == THREAD_BLOCKED && time >= clock->since)
        wait_ledger_add(&thread->ledger, clock->since, time, state == THREAD_BLOCKED);
    thread->second_looks = state == clock->state ? thread->second_looks : 0;
    thread->has_woken |= clock->state == THREAD_BLOCKED && state != THREAD_BLOCKED;
    if (state != clock->state || state == THREAD_RUNNING)
        thread->active_at = time;
    thread_clock_advance(clock, time, &accounts->cuts);
    clock->state = state;
}

void followed_thread_write(struct followed_thread *thread, const struct time_accounts *accounts)
{
    struct thread_clock *clock = &thread->clock;
    if (!clock->slices.count)
        return;
    AUTO(buffer_free) struct buffer encoded = {0};
    time_slices_encode(&encoded, clock->slices.items, clock->slices.count);
    writer_add(accounts->writer, &(struct record){.type = RECORD_THREAD_TIMES,
                                                  .thread_times = {.pid = thread->pid,
                                                                   .tid = thread->tid,
                                                                   .slices = buffer_bytes(&encoded),
                                                                   .is_coarse = thread->is_coarse}});
    struct blocked_time blocked = {.start = clock->slices.items->start, .woken_delay = clock->woken_delay};
    vector_each (slice, &clock->slices)
        blocked.total += time_slice_blocked(slice);
    if (accounts->with_stacks)
        wait_ledger_write(&thread->ledger, blocked, accounts->writer);
    clock->slices.count = clock->woken_delay = 0;
    thread->is_coarse = false;
    thread->written_at = clock->since;
}

void followed_thread_free(struct followed_thread *thread)
{
    thread_clock_free(&thread->clock);
    wait_ledger_free(&thread->ledger);
    free(thread->leaving);
    free(thread);
}
