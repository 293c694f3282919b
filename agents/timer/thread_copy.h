/* Copies a thread's registers and the top of its stack for the look-ahead, in a signal handler. */
#pragma once

#include "formats/timer_layout.h"

#include <ucontext.h>

/* Does nothing unless the collector wants a copy now. */
void thread_copy_take(const ucontext_t *context, const struct timer_slot *sample);
