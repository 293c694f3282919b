/*
 * Runs dtrace under a keeper: a process that sleeps on a pipe from hotasm, and so ends dtrace even if hotasm is killed.
 * The two have a process group each. No Ctrl-C reaches them, and sudo passes on the keeper's signal, as it would not
 * one from its own group.
 */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* All zeros is none. */
struct dtrace_keeper {
    pid_t pid;
    int lifeline_fd;
    int output_fd, errors_fd; /* dtrace's. They do not block, and are -1 once at their end. */
};

/* Called inside the keeper. Returns the command's words, of which the first is a path. */
typedef char *const *dtrace_command_maker(void *context, pid_t keeper);

struct error *dtrace_keeper_start(struct dtrace_keeper *keeper, dtrace_command_maker *make_command, void *context);

/* dtrace gets one SIGTERM, however often this is called: a second would make it discard its buffers. */
void dtrace_keeper_ask_to_stop(const struct dtrace_keeper *keeper);

/* Ends dtrace, by force if need be. Returns its exit status as a shell gives it. */
int dtrace_keeper_close(struct dtrace_keeper *keeper);
