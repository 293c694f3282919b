#include "collect/waits/thread_clock.h"

#include "base/clock.h"

/* Shorter spells than this share a slice. */
#define MIXED_SLICE_LENGTH (20 * MILLISECOND)

static bool is_cut(const cut_list *cuts, uint64_t start, uint64_t end)
{
    size_t next = vector_partition(cuts, cut, *cut <= start);
    return next < cuts->count && cuts->items[next] < end;
}

static bool may_join(const struct time_slice *last, const struct time_slice *next, const cut_list *cuts)
{
    uint64_t length = next->end - last->start, running = last->running + next->running,
             runnable = last->runnable + next->runnable;
    if (running == length || runnable == length)
        return true;
    return length <= MIXED_SLICE_LENGTH && !is_cut(cuts, last->start, next->end);
}

void thread_clock_advance(struct thread_clock *clock, uint64_t now, const cut_list *cuts)
{
    if (now <= clock->since)
        return;
    struct time_slice next = {.start = clock->since,
                              .end = now,
                              .running = clock->state == THREAD_RUNNING ? now - clock->since : 0,
                              .runnable = clock->state == THREAD_RUNNABLE ? now - clock->since : 0};
    struct time_slice *last = clock->slices.count ? vector_last(&clock->slices) : NULL;
    if (last && last->end == next.start && may_join(last, &next, cuts)) {
        last->end = now;
        last->running += next.running;
        last->runnable += next.runnable;
    } else {
        vector_push(&clock->slices, next);
    }
    clock->since = now;
    clock->running += next.running;
    clock->runnable += next.runnable;
}

/* Returns how much there was to take. */
static uint64_t take_blocked_time(struct thread_clock *clock, uint64_t wanted, enum thread_state state)
{
    uint64_t left = wanted;
    for (size_t i = clock->slices.count; left && i--;) {
        struct time_slice *slice = &clock->slices.items[i];
        uint64_t taken = MIN(left, time_slice_blocked(slice));
        *(state == THREAD_RUNNING ? &slice->running : &slice->runnable) += taken;
        left -= taken;
    }
    return wanted - left;
}

void thread_clock_correct(struct thread_clock *clock, struct scheduler_totals totals)
{
    if (!clock->has_totals) {
        thread_clock_restart(clock, totals);
        return;
    }
    if (clock->state == THREAD_UNKNOWN)
        take_blocked_time(clock, saturating_subtract(totals.running, clock->running), THREAD_RUNNING);
    uint64_t taken = take_blocked_time(clock, saturating_subtract(totals.runnable, clock->runnable), THREAD_RUNNABLE);
    clock->woken_delay += taken;
    clock->running = totals.running;
    /* The totals are newer than the switches so far, so what could not be taken belongs to slices that are to come. */
    clock->runnable = clock->state == THREAD_UNKNOWN ? MAX(clock->runnable, totals.runnable) : clock->runnable + taken;
    clock->totals = totals;
}

void thread_clock_restart(struct thread_clock *clock, struct scheduler_totals totals)
{
    clock->has_totals = true;
    clock->totals = totals;
    clock->running = totals.running;
    clock->runnable = totals.runnable;
}

void thread_clock_free(struct thread_clock *clock)
{
    vector_free(&clock->slices);
}
