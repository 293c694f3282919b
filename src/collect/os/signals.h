/*
 * hotasm's signal handling while it measures a program. A thread of its own takes all signals, so they are passed on
 * even while the rest of hotasm is busy, or waits for a full pipe.
 */
#pragma once

#include "collect/os/job_control.h"

/* Catches every signal that can be caught, and returns 0 or an errno. They stay blocked until signals_forward_to. */
int signals_take_over(void);

/*
 * From now on, a signal that someone sends to hotasm goes on to the child `program`, and hotasm stops when that does.
 * If it is 0, signals that would end hotasm become an interruption. Returns 0 or an errno.
 */
int signals_forward_to(pid_t program);

/* Call this when the program has ended and before it is reaped, since its pid may then be used again. */
void signals_forget_program(void);

/* The listener is called on the signals' thread. */
void signals_set_stop_listener(stop_listener *listener);

/*
 * Returns a descriptor that becomes readable on any signal, and when a child ends. signals_clear_wakeup empties it.
 */
int signals_wakeup_fd(void);
void signals_clear_wakeup(void);

/* Returns the last signal that asked hotasm to end, or 0 if none did. The program's own signals do not count. */
int signals_interruption(void);
/* Returns how many signals have asked that. */
unsigned signals_interruption_count(void);

/* These restore the handlers and the mask from before signals_take_over, in hotasm and in a child that it forked. */
void signals_restore(void);
void signals_restore_in_child(void);

/* Ends hotasm by a signal, without a core dump. It returns in the first process of a pid namespace, which is immune. */
void signals_end_by(int number);
