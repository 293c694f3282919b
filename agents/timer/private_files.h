/*
 * Lets the agent open files on Linux without taking any of the program's descriptor numbers. Another thread may be
 * counting on the lowest free one, or be about to dup2 onto it.
 */
#pragma once

/*
 * Calls `work` with all signals blocked, and where no thread of the program sees its descriptors. It must close what
 * it opens, and may use only system calls. This may be called in a signal handler.
 */
void private_files_run(void (*work)(void *), void *argument);

/* Gives the calling thread, which must be the agent's own, an empty table of descriptors. It needs Linux 5.9. */
void private_files_detach(void);
