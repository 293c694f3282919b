/* Exit statuses as a shell reports them. */
#pragma once

#include <sys/wait.h>

/* A process that a signal ended has the status SHELL_SIGNAL_BASE plus the signal's number. */
enum { SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127, SHELL_SIGNAL_BASE = 128 };

/*
 * Inside hotasm, a status above this stands for an end by the signal that is added to it. That keeps it apart from an
 * exit status of 128 or more.
 */
enum { STATUS_SIGNAL_BASE = 256 };

/* Converts a status that waitpid gave. */
static inline int shell_status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? SHELL_SIGNAL_BASE + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
