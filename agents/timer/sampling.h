/*
 * A CPU-time timer for each thread, and the handler that takes the samples. The signal is SIGURG and not SIGPROF:
 * a program's own profiler keeps working, and since SIGURG is ignored by default, one that arrives after the
 * program has reset its handlers, or has called exec, does no harm.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define SAMPLING_SIGNAL SIGURG

/* `settings` is TIMER_VARIABLE's value. False if it is not well-formed, or the signal has another handler. */
bool sampling_start(const char *settings, bool is_attach);

/* Deletes all timers and gives the signal back. It may be called in a signal handler. */
void sampling_stop(void);

bool sampling_is_on(void);

/* What the program believes to be the signal's action. */
struct sigaction *sampling_hidden_action(void);

/* Returns a handle for sampling_remove_thread, or 0. */
uintptr_t sampling_add_thread(pid_t tid);
void sampling_remove_thread(uintptr_t handle);

void sampling_restart_in_child(void);

/* After sampling_stop: waits for handlers that are still running, then frees the ring. */
void sampling_release(void);

/* The C library's, whatever we put in front of it. */
int real_sigaction(int number, const struct sigaction *action, struct sigaction *old);
