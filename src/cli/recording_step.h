/* Recording, as `record` and `run` share it. */
#pragma once

#include "cli/command.h"
#include "collect/record/recorder.h"

#define DEFAULT_RECORDING "profile.hotasm"

struct record_settings {
    struct recorder_options recorder;
    struct buffer events;
};

#define RECORD_DEFAULTS                                                                                                \
    ((struct record_settings){                                                                                         \
        .recorder = {.output = DEFAULT_RECORDING, .sampling = {.sampler = "auto", .frequency = 997}}})

extern const struct option_spec record_options[];

/* Runs the program, prints any error, and returns the exit status. */
int recording_step(const struct command *command, struct record_settings *settings, const struct arguments *arguments,
                   struct recorder_result *result);

/* Returns the shell command that reports on this recording, which the caller frees. */
char *recording_step_reading_command(const char *recording);
