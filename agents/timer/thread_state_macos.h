/* Reads the registers of a suspended thread on macOS. */
#pragma once

#include "formats/timer_layout.h"

#include <mach/mach.h>

/* Returns the thread's program counter, or 0 if it cannot be read. Unless `copy` is NULL, it fills that in too. */
uint64_t thread_state_read(thread_t thread, struct timer_thread_copy *copy);
