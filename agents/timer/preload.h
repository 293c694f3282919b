/* The timer agent under LD_PRELOAD, where it hears of what the program does by standing before the C library. */
#pragma once

#include "formats/timer_layout.h"
#include "timer/threads.h"

/* Starts the agent unless it has started. Another library's constructor may call a hook before ours has run. */
void preload_start(void);

/* Returns the path by which the agent was preloaded, which is empty if it was not. */
const char *preload_agent_path(void);

/* Tells whether the agent is to follow this process into the programs that it starts. */
bool preload_follows(void);

/* Tells whether an environment names a hotasm that runs inside this run. Its LD_PRELOAD is that one's to decide. */
bool preload_is_for_other_hotasm(char *const *variables);

/* Returns the calling thread's entry, or NULL if that thread is not sampled by the preloaded agent. */
struct thread *preload_own_thread(void);

/* Starts to sample the calling thread, and sees to it that its entry is released when it ends. */
void preload_adopt_thread(struct thread *thread);

/* Returns an entry for a thread that is about to be created, or NULL if it is not to be sampled. */
struct thread *preload_expect_thread(void);

/* Unblocks our signal in the calling thread, where a handler that has been left without returning may have blocked it.
 */
void preload_unblock_signal(void);

/* Makes the ring now, since the collector's folder and /proc may be about to go out of reach. */
void preload_expect_other_mounts(void);

/* Stops sampling for good, and reports why. From then on the agent makes no system call, and enters no program. */
void preload_withdraw(enum timer_problem problem);

bool preload_has_withdrawn(void);
