#include "collect/waits/wait_tracker.h"

#include "collect/waits/wait_stacks.h"

#define READING_INTERVAL (20 * MILLISECOND)
/* Where switches tell when each thread ran, a reading only corrects how long it waited for a CPU. */
#define CORRECTION_INTERVAL (45 * MILLISECOND)
#define WRITE_INTERVAL (400 * MILLISECOND)
#define CUT_LIFE SECOND

enum { INTERVAL_PER_READING_COST = 100, INTERVAL_PER_LOOK_COST = 20, CUT_LIMIT = 1 << 16 };

static bool is_counted(const struct wait_tracker *tracker, uint64_t time)
{
    return tracker->from && time >= tracker->from && time <= tracker->until;
}

static struct followed_thread *find_thread(const struct wait_tracker *tracker, uint32_t tid)
{
    return map_get_pointer(&tracker->threads_by_id, tid, 0);
}

static struct followed_thread *add_thread(struct wait_tracker *tracker, uint32_t pid, uint32_t tid, uint64_t time)
{
    struct followed_thread *thread = memory_zeroed(1, sizeof *thread);
    *thread = (struct followed_thread){.pid = pid,
                                       .tid = tid,
                                       .clock.since = time,
                                       .ledger = {.pid = pid, .tid = tid},
                                       .active_at = time,
                                       .written_at = time};
    vector_push(&tracker->threads, thread);
    map_set_pointer(&tracker->threads_by_id, tid, 0, thread);
    return thread;
}

static void end_thread(struct wait_tracker *tracker, struct followed_thread *thread, uint64_t time)
{
    followed_thread_enter(thread, THREAD_UNKNOWN, time, &tracker->accounts);
    followed_thread_write(thread, &tracker->accounts);
    thread->has_ended = true;
    map_set(&tracker->threads_by_id, thread->tid, 0, 0);
    stack_walker_forget(tracker->walker, thread->tid);
}

void wait_tracker_expect_switches(struct wait_tracker *tracker, bool expects, uint64_t time)
{
    vector_each (thread, &tracker->threads) {
        if ((*thread)->has_ended || (*thread)->clock.state == THREAD_UNKNOWN)
            continue;
        followed_thread_enter(*thread, THREAD_UNKNOWN, MIN(time, tracker->until), &tracker->accounts);
        (*thread)->clock.has_totals = false;
        (*thread)->looked_at = 0;
    }
    tracker->knows_switches = expects;
    tracker->has_listed_threads = false;
    tracker->next_reading = 0;
}

void wait_tracker_switch(struct wait_tracker *tracker, uint32_t pid, uint32_t tid, uint64_t time,
                         enum thread_state state)
{
    if (!is_counted(tracker, time) || !tracker->knows_switches)
        return;
    struct followed_thread *thread = find_thread(tracker, tid);
    thread = thread ? thread : add_thread(tracker, pid, tid, time);
    if (thread->clock.state == THREAD_UNKNOWN)
        thread->clock.state = state == THREAD_RUNNING ? THREAD_BLOCKED : THREAD_RUNNING;
    tracker->blocked_at = state == THREAD_BLOCKED ? time : tracker->blocked_at;
    wait_stacks_take_switch(tracker->walker, thread, state == THREAD_BLOCKED);
    followed_thread_enter(thread, state, time, &tracker->accounts);
}

void wait_tracker_switch_snapshot(struct wait_tracker *tracker, struct snapshot *snapshot)
{
    struct followed_thread *thread = find_thread(tracker, snapshot->sample.tid);
    if (thread && tracker->knows_switches && is_counted(tracker, snapshot->sample.time))
        wait_stacks_keep_leaving(thread, snapshot);
}

void wait_tracker_birth(struct wait_tracker *tracker, uint32_t pid, uint32_t tid, uint64_t time)
{
    if (!is_counted(tracker, time) || find_thread(tracker, tid))
        return;
    struct thread_clock *clock = &add_thread(tracker, pid, tid, time)->clock;
    clock->state = tracker->knows_switches ? THREAD_RUNNABLE : THREAD_UNKNOWN;
    thread_clock_restart(clock, (struct scheduler_totals){0});
}

void wait_tracker_exit(struct wait_tracker *tracker, uint32_t pid, uint32_t tid, uint64_t time)
{
    struct followed_thread *thread = find_thread(tracker, tid);
    if (!thread || !is_counted(tracker, time))
        return;
    if (thread->clock.state == THREAD_UNKNOWN && tracker->knows_switches)
        thread->clock.state = THREAD_RUNNING;
    /* Without its switches, nothing tells how a thread spent the time since its last reading. */
    end_thread(tracker, thread, thread->clock.state == THREAD_UNKNOWN ? thread->clock.since : time);
}

/* A thread that calls exec takes the id of its process. */
void wait_tracker_exec(struct wait_tracker *tracker, uint32_t pid, uint64_t time)
{
    if (find_thread(tracker, pid))
        return;
    vector_each (thread, &tracker->threads)
        if ((*thread)->pid == pid && !(*thread)->has_ended)
            wait_tracker_exit(tracker, pid, (*thread)->tid, time);
    wait_tracker_switch(tracker, pid, pid, time, THREAD_RUNNING);
}

void wait_tracker_cut(struct wait_tracker *tracker, uint64_t time)
{
    cut_list *cuts = &tracker->accounts.cuts;
    if (cuts->count == CUT_LIMIT)
        return;
    size_t at = vector_partition(cuts, cut, *cut <= time);
    vector_push(cuts, time);
    memmove(cuts->items + at + 1, cuts->items + at, (cuts->count - 1 - at) * sizeof time);
    cuts->items[at] = time;
}

static void drop_old_cuts(cut_list *cuts, uint64_t horizon)
{
    size_t old = vector_partition(cuts, cut, *cut + CUT_LIFE < horizon);
    if (old)
        memmove(cuts->items, cuts->items + old, (cuts->count -= old) * sizeof *cuts->items);
}

/* The timer sampler names only the threads that it has samples of. */
static void name_thread(const struct wait_tracker *tracker, const struct followed_thread *thread)
{
    if (tracker->knows_switches)
        return;
    AUTO_FREE char *name = process_thread_name((pid_t)thread->pid, (pid_t)thread->tid);
    const struct thread_name_record record = {
        .time = thread->clock.since, .pid = thread->pid, .tid = thread->tid, .name = name};
    writer_add(tracker->accounts.writer, &(struct record){.type = RECORD_THREAD_NAME, .thread_name = record});
}

static void add_unknown_threads(struct wait_tracker *tracker, uint64_t now)
{
    AUTO(vector_free) process_shares processes = process_tree_survivors(tracker->tree);
    AUTO(vector_free) thread_list ids = {0};
    vector_each (process, &processes) {
        ids.count = 0;
        if (process->reach == REACH_USUAL)
            process_add_threads(process->pid, &ids);
        vector_each (id, &ids)
            if (!find_thread(tracker, (uint32_t)*id))
                name_thread(tracker, add_thread(tracker, (uint32_t)process->pid, (uint32_t)*id, now));
    }
    tracker->has_listed_threads = true;
}

static void read_totals(struct wait_tracker *tracker, struct followed_thread *thread, uint64_t now)
{
    struct thread_clock *clock = &thread->clock;
    struct scheduler_totals totals, before = clock->totals;
    bool is_unknown = clock->state == THREAD_UNKNOWN, had_totals = clock->has_totals;
    thread->has_woken = false;
    if (tracker->tree->is_blind || !thread_read_totals(thread->pid, thread->tid, &totals)) {
        if (is_unknown && !tracker->knows_switches)
            end_thread(tracker, thread, clock->since);
        return;
    }
    if (is_unknown && had_totals)
        thread_clock_advance(clock, now, &tracker->accounts.cuts);
    else if (is_unknown)
        clock->since = MAX(clock->since, now);
    thread_clock_correct(clock, totals);
    if (!is_unknown || !had_totals)
        return;
    tracker->turns += totals.turns - before.turns;
    thread->is_coarse |= !tracker->knows_switches;
    thread->active_at = totals.running == before.running ? thread->active_at : now;
    /* A thread that has had no switch since the last reading stays as it is until its next. */
    if (!tracker->knows_switches || totals.turns != before.turns)
        return;
    clock->state = totals.running == before.running ? THREAD_BLOCKED : THREAD_RUNNING;
    thread->ledger.has_begun_earlier = clock->state == THREAD_BLOCKED && thread->ledger.has_stack;
}

static void read_threads(struct wait_tracker *tracker, uint64_t now)
{
    if (!tracker->knows_switches || !tracker->has_listed_threads)
        add_unknown_threads(tracker, now);
    vector_each (thread, &tracker->threads)
        if (!(*thread)->has_ended && ((*thread)->has_woken || (*thread)->clock.state == THREAD_UNKNOWN))
            read_totals(tracker, *thread, now);
}

/* A thread that stays blocked is written ever more seldom. */
static void write_threads(struct wait_tracker *tracker, uint64_t horizon)
{
    size_t kept = 0;
    for (size_t i = 0; i < tracker->threads.count; i++) {
        struct followed_thread *thread = tracker->threads.items[i];
        if (thread->has_ended) {
            followed_thread_free(thread);
            continue;
        }
        tracker->threads.items[kept++] = thread;
        if (horizon < thread->written_at + MAX(WRITE_INTERVAL, saturating_subtract(horizon, thread->active_at) / 2))
            continue;
        /* A look is later than the horizon, so only the next switches tell whether its stack is that of this wait. */
        if (thread->clock.state == THREAD_BLOCKED && thread->ledger.has_stack && thread->ledger.stack.time > horizon)
            continue;
        if (thread->clock.state != THREAD_UNKNOWN)
            followed_thread_enter(thread, thread->clock.state, horizon, &tracker->accounts);
        followed_thread_write(thread, &tracker->accounts);
    }
    tracker->threads.count = kept;
}

static void look_at_threads(struct wait_tracker *tracker)
{
    vector_each (each, &tracker->threads) {
        struct followed_thread *thread = *each;
        enum thread_state state = thread->clock.state;
        if (!thread->has_ended &&
            (state == THREAD_UNKNOWN || (state == THREAD_BLOCKED && wait_stacks_need_look(thread))))
            wait_stacks_look(tracker->walker, thread);
    }
}

static uint64_t cpu_time(void)
{
    return clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* The first walks read symbols and tables, and that says little about the next. */
static uint64_t interval_after_looks(const struct wait_tracker *tracker, uint64_t cost)
{
    uint64_t usual_cost = MIN(cost, tracker->threads.count * 100 * MICROSECOND);
    return MAX(INTERVAL_PER_LOOK_COST * usual_cost, LOOK_INTERVAL - MILLISECOND);
}

void wait_tracker_tick(struct wait_tracker *tracker, uint64_t horizon)
{
    if (!is_counted(tracker, horizon))
        return;
    bool reads = horizon >= tracker->next_reading;
    if (reads) {
        uint64_t before = cpu_time();
        read_threads(tracker, tracker->knows_switches ? horizon : MIN(clock_now(), tracker->until));
        uint64_t least = tracker->knows_switches ? CORRECTION_INTERVAL : READING_INTERVAL;
        tracker->next_reading = horizon + MAX(INTERVAL_PER_READING_COST * (cpu_time() - before), least);
    }
    if (tracker->accounts.with_stacks && horizon >= tracker->next_look && !tracker->tree->is_blind) {
        uint64_t before = cpu_time();
        look_at_threads(tracker);
        tracker->next_look = horizon + interval_after_looks(tracker, cpu_time() - before);
    }
    if (reads) {
        write_threads(tracker, horizon);
        drop_old_cuts(&tracker->accounts.cuts, horizon);
    }
}

void wait_tracker_finish(struct wait_tracker *tracker)
{
    if (is_counted(tracker, tracker->until))
        read_threads(tracker, tracker->until);
    vector_each (thread, &tracker->threads)
        if (!(*thread)->has_ended)
            end_thread(tracker, *thread,
                       (*thread)->clock.state == THREAD_UNKNOWN ? (*thread)->clock.since : tracker->until);
    tracker->from = 0;
}

void wait_tracker_free(struct wait_tracker *tracker)
{
    vector_each (thread, &tracker->threads)
        followed_thread_free(*thread);
    vector_free(&tracker->threads);
    vector_free(&tracker->accounts.cuts);
    map_free(&tracker->threads_by_id);
}
