/*
 * Where the handler runs, on Linux. A thread may be on a small stack, such as a coroutine's, and the kernel's frame for
 * a signal alone takes some kilobytes. So a thread gets an alternate stack from us, unless the program gives it one.
 */
#pragma once

#include "timer/threads.h"

#include <signal.h>

/*
 * Starts the calling thread's timer if there is a safe stack for the handler, and otherwise stops it and reports why.
 * Call it again whenever the program has changed the thread's alternate stack.
 */
void signal_stack_settle(struct thread *thread);

/* Takes our stack away from the calling thread, which is ending. Returns false if it is in use. */
bool signal_stack_remove(const struct thread *thread);

/* Turns an answer of sigaltstack that describes a stack of ours into that for a thread that has none. */
void signal_stack_hide(stack_t *answer);
