/* The program being measured: one that we start, or one that is running already. */
#pragma once

#include "collect/os/process_tree.h"
#include "collect/program/launch.h"
#include "recording/record.h"

/* All zeros means that there is no target. */
struct target {
    pid_t pid;
    bool is_attached;
    struct process_status status; /* This is set for a program that hotasm attached to. */
    uint64_t birth;
    struct launch launch;     /* This is set for a program that hotasm started. */
    struct process_tree tree; /* This is empty until target_watch_tree. */
};

/* Starts a program and holds it before its exec, as launch_hold does. */
struct error *target_hold(struct target *target, const struct launch_plan *plan);

/*
 * Checks a running process without touching it. From here until target_close, Ctrl-C ends the measurement, and never
 * the program.
 */
struct error *target_attach(struct target *target, pid_t pid);

/*
 * Gives up the descriptors and the working folder that a held program has inherited. No other program can be started
 * with them afterwards.
 */
void target_hand_over(struct target *target, bool keeps_standard_output);

/* Lets a held program start. */
struct error *target_release(struct target *target);

bool target_has_ended(struct target *target);

/* Starts to watch the CPU time of the program and its descendants. The root is filled in from the target. */
void target_watch_tree(struct target *target, struct process_tree_options options);

/* Brings the tree up to date. */
void target_look(struct target *target);

/* Tells why a measurement that is over now came to its end. The time is left 0. */
struct end_record target_ending(const struct target *target);

/* Tells whether the program has ended, or is attached and the user has interrupted hotasm. */
bool target_is_over(struct target *target);

/*
 * Calls `open` with the threads to put events on, from which new ones inherit them. A thread that is born meanwhile
 * may or may not have inherited, so then `close` is called, and all is done again. *may_have_missed says that this
 * never came to rest.
 */
struct error *target_open_on_threads(const struct target *target,
                                     struct error *(*open)(void *context, const thread_list *threads),
                                     void (*close)(void *context), void *context, bool *may_have_missed);

#define THREADS_MISSED_MESSAGE                                                                                         \
    "The program kept starting threads while hotasm attached, so a few of them may have been missed. Attach again, "   \
    "or start it under hotasm."

/* Waits for a program that has been released. Until target_close, no signal ends hotasm. */
void target_await_end(struct target *target);

/* Waits for a started program. Returns the exit status for hotasm to give. */
int target_close(struct target *target);
