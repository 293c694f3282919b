/*
 * hotasm stands between a program and the shell that takes it for the program. This makes the two act as one job: they
 * get the same signals, and stop and go on together.
 */
#pragma once

#include "collect/os/witness.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

struct caught_signal {
    int number;
    bool is_from_process, has_value;
    pid_t sender;
    union sigval value;
};

/* This is called with true just before hotasm stops, and with false when it goes on. */
typedef void stop_listener(bool is_stopping);

struct job {
    pid_t program; /* This is 0 if hotasm has started none, or if it has ended. */
    pid_t ended_program;
    /* Without hotasm, the program would lead the process group, and so could not leave it for one of its own. */
    bool leads_group;
    bool may_hand_over_terminal;
    bool is_in_pipeline; /* Other commands share our process group, and so our claim to the terminal. */
    struct witness witness;
    stop_listener *on_stop;
};

/* Starts to follow a child, or nothing if `program` is 0. It looks at our standard streams as they are now. The calling
 * thread must block all signals, and last until job_close. */
void job_begin(struct job *job, pid_t program);

/* Tells whether the program or one of its processes sent the signal. */
bool job_has_sent(const struct job *job, const struct caught_signal *caught);

/* Sends the program a signal that hotasm got, unless the program got it too, or would not have. */
void job_pass_on(struct job *job, const struct caught_signal *caught);

/* If the program has stopped, this stops hotasm for as long. The calling thread must block all signals. */
void job_follow(struct job *job);

/* Stops hotasm as this signal does by default. The calling thread must block all signals. */
void job_stop(const struct job *job, int number);

/* Takes the terminal back from a program that has ended. */
void job_end(struct job *job);

/* Undoes job_begin. */
void job_close(struct job *job);
