/* hotasm's signal handling while a program runs under it. */
#pragma once

#include <sys/types.h>

/* Returns 0 or an errno. The signals stay blocked until signals_forward_to. */
int signals_take_over(void);

/* A signal that someone sends to hotasm alone goes on to `pid`; 0 is to nobody. */
void signals_forward_to(pid_t pid);

/* Becomes readable on any of those signals, and when a child ends. signals_clear_wakeup empties it. */
int signals_wakeup_fd(void);
void signals_clear_wakeup(void);

/* The last signal that asked for an end, or 0. */
int signals_interruption(void);

/* Back to the handling and mask from before signals_take_over. */
void signals_restore(void);
