/* What the scheduler tells of one thread of another process. Only Linux tells anything. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* These count from the thread's start. A wait for a CPU is added only once it is over. */
struct scheduler_totals {
    uint64_t running, runnable;
    uint64_t turns; /* The thread has been given a CPU this many times. */
};

/* Returns false if the thread has gone, or if the kernel keeps no such totals. This needs no privilege. */
bool thread_read_totals(uint32_t pid, uint32_t tid, struct scheduler_totals *totals);

/* Returns false unless the thread is blocked, and this user may read its memory. */
bool thread_read_blocked_position(uint32_t pid, uint32_t tid, uint64_t *stack_pointer, uint64_t *address);

/* Tells whether this system has what the functions above read. */
bool thread_waits_can_be_seen(void);
