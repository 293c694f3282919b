/* Reads the registers and the stack of a suspended thread on macOS. It calls nothing but the kernel. */
#pragma once

#include "formats/timer_layout.h"

#include <mach/mach.h>
#include <stdbool.h>

/* The first thread's stack ends at the program's arguments, and any other's at the thread's own data. */
struct stack_tops {
    uint64_t arguments, thread_data;
};

/*
 * Fills in the sample's address, copies its stack to the ring, and fills in `copy` unless that is NULL. Returns false
 * if the thread cannot be read.
 */
bool thread_state_read(thread_t thread, struct stack_tops tops, struct timer_slot *slot,
                       struct timer_thread_copy *copy);
