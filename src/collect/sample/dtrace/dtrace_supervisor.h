/*
 * Runs dtrace under a supervisor: a process that sleeps on a pipe from hotasm, and so ends dtrace even if hotasm is
 * killed. The two have a process group each. No Ctrl-C reaches them, and sudo passes on the supervisor's signal, as it
 * would not one from its own group.
 */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* All zeros is none. */
struct dtrace_supervisor {
    pid_t pid;
    int control_fd;
    int output_fd, errors_fd; /* dtrace's. They do not block, and are -1 once at their end. */
};

/* Called inside the supervisor. Returns the command's words, of which the first is a path. */
typedef char *const *dtrace_command_maker(void *context, pid_t supervisor);

struct error *dtrace_supervisor_start(struct dtrace_supervisor *supervisor, dtrace_command_maker *make_command,
                                      void *context);

/* dtrace gets one SIGTERM, however often this is called: a second would make it discard its buffers. */
void dtrace_supervisor_ask_to_stop(const struct dtrace_supervisor *supervisor);

/* Ends dtrace, by force if need be. Returns its exit status as a shell gives it. */
int dtrace_supervisor_close(struct dtrace_supervisor *supervisor);
