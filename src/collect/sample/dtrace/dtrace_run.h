/* Runs dtrace and reads its output line by line. */
#pragma once

#include "base/buffer.h"
#include "collect/sample/dtrace/dtrace_supervisor.h"
#include "formats/dtrace_line.h"
#include "formats/dtrace_message.h"

struct dtrace_settings {
    pid_t pid;
    uint64_t rate;
    bool without_sudo, with_stacks;
};

struct dtrace_pipe {
    struct buffer bytes;
    size_t used;
    bool is_in_long_line;
};

/* All zeros means that no dtrace is running. */
struct dtrace_run {
    struct dtrace_supervisor supervisor;
    struct dtrace_pipe output, errors;
    uint64_t started;
    struct dtrace_line ready;
    /* For each kind of message on standard error, these hold the sum of its counts and its last line. */
    uint64_t counts[DTRACE_SAYS_KIND_COUNT];
    char *last_messages[DTRACE_SAYS_KIND_COUNT];
};

/*
 * Returns once dtrace is sampling. It runs under sudo if it says that it needs to, and a password is asked for only on
 * a terminal that hotasm is in the foreground of.
 */
struct error *dtrace_run_start(struct dtrace_run *run, struct dtrace_settings settings);

/* Reads what has come on both pipes, after waiting up to `wait` for something. Returns false if nothing came. */
bool dtrace_run_read(struct dtrace_run *run, uint64_t wait);

/* Gives the next whole line, which is valid until the next read. Returns false if there is none. */
bool dtrace_run_next_line(struct dtrace_run *run, struct dtrace_line *line);

static inline bool dtrace_run_has_ended(const struct dtrace_run *run)
{
    return run->supervisor.output_fd < 0 && run->supervisor.errors_fd < 0;
}

/* Ends dtrace. Returns a phrase that says how it ended and quotes its last message, which the caller frees. */
NEVER_NULL char *dtrace_run_end(struct dtrace_run *run);

void dtrace_run_free(struct dtrace_run *run);
