/* Follows all threads of a run, and records when each was running, runnable and blocked, and where it waited. */
#pragma once

#include "capture/stack_walker.h"
#include "collect/os/process_tree.h"
#include "collect/waits/followed_thread.h"

/* Set the first three fields, and leave the rest as zeros. */
struct wait_tracker {
    struct time_accounts accounts;
    struct stack_walker *walker;
    const struct process_tree *tree;
    uint64_t from, until; /* Nothing outside these times is counted. Nothing at all is while `from` is 0. */
    bool knows_switches, has_listed_threads;
    VECTOR(struct followed_thread *) threads;
    struct map threads_by_id;
    uint64_t next_reading, next_look;
    uint64_t blocked_at; /* A thread last began to wait then. */
    uint64_t turns;      /* The readings have found that threads were given a CPU this many times. */
};

/* Tells that all switches from now on will be given, or that they will not. After a loss of some, say so again. */
void wait_tracker_expect_switches(struct wait_tracker *tracker, bool expects, uint64_t time);

/* These take what a sampler has seen, in order of time. `state` is what the thread is from then on. */
void wait_tracker_switch(struct wait_tracker *tracker, uint32_t pid, uint32_t tid, uint64_t time,
                         enum thread_state state);
void wait_tracker_switch_snapshot(struct wait_tracker *tracker, struct snapshot *snapshot);
void wait_tracker_birth(struct wait_tracker *tracker, uint32_t pid, uint32_t tid, uint64_t time);
void wait_tracker_exit(struct wait_tracker *tracker, uint32_t pid, uint32_t tid, uint64_t time);
void wait_tracker_exec(struct wait_tracker *tracker, uint32_t pid, uint64_t time);

/* Takes the time of a mark, before the switches of that time. */
void wait_tracker_cut(struct wait_tracker *tracker, uint64_t time);

/* Does what is due, once all up to `horizon` has been given. Its readings take at most a few percent of a CPU. */
void wait_tracker_tick(struct wait_tracker *tracker, uint64_t horizon);

/* Writes all up to `until`. Nothing counts afterwards. */
void wait_tracker_finish(struct wait_tracker *tracker);

void wait_tracker_free(struct wait_tracker *tracker);
