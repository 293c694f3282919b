/* Starts the program in two steps, so that events can be put on it before its first instruction. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "collect/program/inheritance.h"

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

/* The command, as the runtimes' agents need it changed. */
struct launch_plan {
    VECTOR(const char *) arguments;
    VECTOR(const char *) settings; /* Each is of the form "NAME=value". */
    bool wants_stacks, wants_jit_log;
    struct arena arena;
};

/* Starts a plan for a command, whose words must outlive it. The functions that change the plan copy their strings. */
void launch_plan_init(struct launch_plan *plan, char *const *command);
void launch_plan_insert_argument(struct launch_plan *plan, size_t position, const char *argument);
void launch_plan_set(struct launch_plan *plan, const char *name, const char *value);
/* Returns the value that the program would get for a variable, or NULL. */
const char *launch_plan_get(const struct launch_plan *plan, const char *name);
/* Sets a variable to `before`, followed by a colon and its value so far if there is one. */
void launch_plan_prepend(struct launch_plan *plan, const char *name, const char *before);
/* Joins two strings in the plan's arena. If either is NULL or empty, there is no separator. */
const char *launch_plan_join(struct launch_plan *plan, const char *first, char separator, const char *second);
void launch_plan_free(struct launch_plan *plan);

/* Returns the command, quoted for a shell. The caller frees it. */
NEVER_NULL char *launch_describe(char *const *command);

/* All zeros means that no program has been started. */
struct launch {
    pid_t pid;
    const char *name;
    int go_fd, failure_fd;
    bool is_released, has_ended;
    /* This is 126 or 127 if the program could not start, and STATUS_SIGNAL_BASE plus the signal if one ended it. */
    int exit_status;
    int fatal_signal; /* This is the signal that ended the program, or 0. */
    struct rusage usage;
    struct rlimit file_limit;
    struct inherited_timers timers;
    char *folder; /* This is the working folder that hotasm has left, or NULL. */
};

/*
 * Forks. From here until launch_close, a signal that is sent to hotasm goes to the program instead, and hotasm may
 * open as many files as its hard limit allows. The program gets the signal handling and limits that we were given.
 */
struct error *launch_hold(struct launch *launch, const struct launch_plan *plan);

/* Raises our limit on open files to the hard limit. launch_hold does this too, and launch_close undoes that. */
void launch_raise_file_limit(void);

/*
 * Leaves the working folder, so that the program can unmount it. It does nothing if there is no way back. launch_close
 * returns there too, unless the folder has gone.
 */
void launch_leave_folder(struct launch *launch);
void launch_return_to_folder(const struct launch *launch);

/* Lets the held program call exec, and waits to hear whether that worked. */
struct error *launch_release(struct launch *launch);

/* Updates and returns has_ended. */
bool launch_has_ended(struct launch *launch);

/* Waits for a released program to end. */
void launch_await_end(struct launch *launch);

/* Does the same, and undoes launch_hold. A program that is still held never runs. */
void launch_close(struct launch *launch);
