/* The handler that takes the samples on Linux, and whether it is to. All but the start may be called in a handler. */
#pragma once

#include "formats/timer_layout.h"

#include <stdbool.h>

enum sampling_mode { SAMPLING_OFF, SAMPLING_PRELOADED, SAMPLING_ATTACHED };

/* Installs the handler, and lets threads have timers. `interval` is in nanoseconds. */
bool sampling_start(enum sampling_mode mode, uint64_t interval);

/* Deletes all timers, and reports the problem if there is one. The handler stays, for signals that are on their way. */
void sampling_stop(enum timer_problem problem);

/* This makes no system call. */
enum sampling_mode sampling_mode(void);

/* Tells whether this process is being sampled. The child of a vfork has our memory, and none of our timers. */
bool sampling_is_on_here(void);

/*
 * The C library installs its own handler when it first needs the signal. That one ignores our timers, and this puts
 * ours in front of it again.
 */
void sampling_keep_signal(void);

/* Tells whether the handler has been replaced. */
bool sampling_has_lost_signal(void);

/* Stops sampling, and leaves the signal as it would have been without us, with none of ours pending. */
void sampling_give_up_signal(void);

/* Takes up sampling in the child of a fork, which has no timers yet. */
void sampling_restart_in_child(void);

/* Waits for handlers that are still running. Call it after sampling_stop. */
void sampling_wait_for_handlers(void);
