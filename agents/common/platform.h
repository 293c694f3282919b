/* What the agents need from the system. Each platform has one file. */
#pragma once

#include <stdint.h>

/* Returns the thread's id as the samplers give it. This function and the next may be called in a signal handler. */
uint32_t platform_thread_id(void);

/* Returns the inode number of our own pid namespace, or 0. */
uint64_t platform_pid_namespace(void);

/* Loads the timer agent, where it is wanted and the loader may have been kept from inserting it. */
void platform_load_sampler(void);
