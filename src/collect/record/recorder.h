/* One live run, from starting the program to the last byte of its recording. */
#pragma once

#include "collect/sample/sampler.h"

struct session_progress {
    uint64_t elapsed, samples;
    bool is_waiting; /* For --delay to pass. */
    bool is_attached;
};

struct recorder_options {
    char *const *command; /* Unless there is a pid. */
    pid_t pid;
    const char *output;
    bool needs_reading_back; /* Then the output cannot be a device or a pipe. */
    struct sampling sampling;
    uint64_t delay, duration; /* A duration of 0 is as long as the program runs. */
    const char *runtime;      /* What a wrapper script starts, or NULL. */
    bool without_agents;
    /* For what the user should know now, and not only from the report. */
    void (*warn)(const char *message);
    /* Called several times a second, and last with NULL. */
    void (*show_progress)(const struct session_progress *progress);
};

struct session_result {
    bool could_not_start; /* The program's fault, as opposed to ours. */
    bool has_recording;   /* Perhaps a truncated one. */
    int exit_status;
    uint64_t samples;
};

/* Returns when a program that it started has ended, even if the recording ended or failed long before. */
struct error *recorder_run(const struct recorder_options *options, struct session_result *result);
