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

/*
 * Installs the handler. `settings` is TIMER_VARIABLE's value. Returns false if that is malformed, or if the signal has
 * another handler.
 */
bool sampling_start(const char *settings, bool is_attach);

/* Deletes all timers and gives the signal back. It may be called in a signal handler. */
void sampling_stop(void);

bool sampling_is_on(void);

/* Returns the action that the program believes the signal to have. */
struct sigaction *sampling_hidden_action(void);

/* Starts a thread's timer. Returns a handle for sampling_remove_thread, or 0 on failure. */
uintptr_t sampling_add_thread(pid_t tid);
void sampling_remove_thread(uintptr_t handle);

/* Forgets the parent's timers and file, in the child of a fork. */
void sampling_restart_in_child(void);

/* Waits for handlers that are still running, and then frees the ring. Call it after sampling_stop. */
void sampling_release(void);

/* Calls the C library's sigaction, and not the one that this agent puts in front of it. */
int real_sigaction(int number, const struct sigaction *action, struct sigaction *old);
