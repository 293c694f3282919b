/* How the threads spent the selected time. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

struct thread_time {
    const char *name; /* This is the last that it had, or NULL. */
    uint32_t pid, tid;
    uint64_t running, runnable, blocked;
    /* Its longest stretch without running or being runnable ended then, and its selected time ended then. */
    uint64_t longest_sleep, longest_sleep_end, end;
    uint64_t current_sleep;
};

struct thread_times {
    VECTOR(struct thread_time) all; /* Those that ran longest come first. */
    uint64_t coarse_time;           /* This much of their running time was read from the scheduler's totals. */
    /* These are of all threads, whichever are selected. In the last, none of them ran or waited for a CPU. */
    uint64_t all_busy, all_blocked;
    bool misses_threads; /* Much CPU time is in none of the threads, so the others may have been waiting for those. */
    /* These are the waits that --waits leaves out, because the threads had nothing to do. */
    uint64_t idle_time, idle_thread_count;
};

struct thread_sums {
    uint64_t running, runnable;
    /* These are means, in which each thread counts as much as it ran. So idle threads add nothing. */
    uint64_t working_blocked, working_life;
    uint64_t all_busy, all_blocked;
    bool misses_threads;
};

struct thread_sums thread_times_sum(const struct thread_times *times);

/* Tells whether the threads spent a notable part of their active time waiting for a CPU. */
bool thread_sums_show_starving(struct thread_sums sums);
