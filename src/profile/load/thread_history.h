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

static inline const char *thread_names_best(const struct thread_names *names)
{
    return names->runtime ? names->runtime : names->system;
}

/* Tells whether either name matches a glob, or the glob is the thread's id. NULL matches all. */
bool thread_names_match(const struct thread_names *names, uint64_t tid, const char *glob);

/* Returns an entry without names for a thread that is not known. */
const struct thread_names *thread_history_at(const thread_history *history, uint64_t tid, uint64_t time);
