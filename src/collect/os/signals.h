/* hotasm's signal handling while a program runs under it. */
#pragma once

#include <sys/types.h>

/* Installs the handlers, and returns 0 or an errno. The signals stay blocked until signals_forward_to. */
int signals_take_over(void);

/* From now on, a signal that someone sends to hotasm alone goes on to `pid`, or to nobody if that is 0. */
void signals_forward_to(pid_t pid);

/*
 * Returns a descriptor that becomes readable on any handled signal, and when a child ends. signals_clear_wakeup empties
 * it.
 */
int signals_wakeup_fd(void);
void signals_clear_wakeup(void);

/* Returns the last signal that asked hotasm to end, or 0 if none did. */
int signals_interruption(void);

/* Restores the handlers and the mask from before signals_take_over. */
void signals_restore(void);
