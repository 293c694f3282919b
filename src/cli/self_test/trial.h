/* Runs one command of the self-test apart from the terminal, and keeps what it prints. */
#pragma once

#include "base/error.h"

struct trial {
    int status; /* This is as a shell gives it. */
    char *output, *errors;
};

/*
 * Runs the command in `folder`. It fails if the command hangs, or if hotasm is interrupted, and then ends the command.
 * Signals must have been taken over. Either way, the caller frees the trial.
 */
struct error *trial_run(const char *const *command, const char *folder, struct trial *trial);

void trial_free(struct trial *trial);
