/* What each thread was called, over time. */
#pragma once

#include "profile/load/loaded_recording.h"

struct thread_names {
    uint64_t tid, time;
    const char *system, *runtime; /* These are the system's and the runtime's name for it. Either may be NULL. */
    size_t order;
};

/* The entries are in order of tid, then time. */
typedef VECTOR(struct thread_names) thread_history;

void thread_history_build(thread_history *history, const struct loaded_recording *recording);

/* Returns an entry without names for a thread that is not known. */
const struct thread_names *thread_history_at(const thread_history *history, uint64_t tid, uint64_t time);
