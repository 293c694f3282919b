/*
 * Runs dtrace under a supervisor: a process that sleeps on a pipe from hotasm, and so ends dtrace even if hotasm is
 * killed. The two have a process group each. No Ctrl-C reaches them, and sudo passes on the supervisor's signal, as it
 * would not one from its own group.
 */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* All zeros means that there is no supervisor. */
struct dtrace_supervisor {
    pid_t pid;
    int control_fd;
    /* These carry dtrace's output and errors. They do not block, and become -1 at their end. */
    int output_fd, errors_fd;
};

/* This is called inside the supervisor, and returns the command's words, of which the first is a path. */
typedef char *const *dtrace_command_maker(void *context, pid_t supervisor);

/* Forks the supervisor, which starts dtrace. */
struct error *dtrace_supervisor_start(struct dtrace_supervisor *supervisor, dtrace_command_maker *make_command,
                                      void *context);

/* dtrace gets one SIGTERM, however often this is called: a second would make it discard its buffers. */
void dtrace_supervisor_ask_to_stop(const struct dtrace_supervisor *supervisor);

/* Ends dtrace, by force if need be. Returns its exit status as a shell gives it. */
int dtrace_supervisor_close(struct dtrace_supervisor *supervisor);
