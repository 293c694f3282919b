/* Exit statuses as a shell reports them. */
#pragma once

#include <sys/wait.h>

/* A process that a signal ended has the status SHELL_SIGNAL_BASE plus the signal's number. */
enum { SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127, SHELL_SIGNAL_BASE = 128 };

/* Converts a status that waitpid gave. */
static inline int shell_status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? SHELL_SIGNAL_BASE + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
