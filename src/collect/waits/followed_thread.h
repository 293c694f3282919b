/* One thread whose time is being accounted for, and how its figures go into the recording. */
#pragma once

#include "collect/waits/thread_clock.h"
#include "collect/waits/wait_ledger.h"
#include "formats/snapshot.h"

struct followed_thread {
    uint32_t pid, tid;
    struct thread_clock clock;
    struct wait_ledger ledger;
    struct snapshot *leaving; /* This copy, in one allocation, is kept until a switch tells whether it has blocked. */
    bool has_ended, is_coarse;
    bool has_woken; /* It has been woken since the last reading of its totals. */
    uint64_t active_at, written_at;
    uint64_t looked_at, turns_at_look;
    uint32_t second_looks; /* A broken stack of the current wait has been read again this many times. */
};

/* What all threads of a run share. */
struct time_accounts {
    struct writer *writer;
    cut_list cuts;
    bool with_stacks;
};

/* Ends the thread's state at a time, and starts the next. The same state again only brings the figures up to date. */
void followed_thread_enter(struct followed_thread *thread, enum thread_state state, uint64_t time,
                           const struct time_accounts *accounts);

/* Writes its slices and its waits so far. */
void followed_thread_write(struct followed_thread *thread, const struct time_accounts *accounts);

void followed_thread_free(struct followed_thread *thread);
