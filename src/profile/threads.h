/* What each thread was called, over time. */
#pragma once

#include "profile/contents.h"

struct thread_names {
    uint64_t tid, time;
    const char *system, *runtime; /* Either may be NULL. */
    size_t order;
};

/* By tid, then time. */
typedef VECTOR(struct thread_names) thread_history;

void thread_history_build(thread_history *history, const struct contents *contents);

/* Never NULL. */
const struct thread_names *thread_history_at(const thread_history *history, uint64_t tid, uint64_t time);
