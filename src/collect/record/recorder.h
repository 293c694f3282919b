/* One live run, from starting the program to the last byte of its recording. */
#pragma once

#include "collect/sample/sampler.h"

struct recorder_progress {
    uint64_t elapsed, samples;
    bool is_waiting; /* The time of --delay has not passed yet. */
    bool is_attached;
};

struct recorder_options {
    char *const *command; /* This is ignored if there is a pid. */
    pid_t pid;
    const char *output;
    bool needs_reading_back;    /* If this is set, the output cannot be a device or a pipe. */
    bool keeps_standard_output; /* The caller will write there. */
    struct sampling sampling;
    uint64_t delay, duration; /* A duration of 0 lasts for as long as the program runs. */
    const char *runtime;      /* This names the runtime that a wrapper script starts, or is NULL. */
    bool without_agents, uses_debuginfod, with_jit_log;
    /* Receives what the user should know now, and not only from the report. */
    void (*warn)(const char *message);
    /* This is called several times a second, and for the last time with NULL. */
    void (*show_progress)(const struct recorder_progress *progress);
};

struct recorder_result {
    bool could_not_start; /* The failure was the program's, and not hotasm's. */
    bool has_recording;   /* The recording may be truncated. */
    bool is_whole;        /* The recording is complete, and has its name. */
    int recording_fd;     /* With needs_reading_back, this is the recording, which the caller closes. Else it is -1. */
    int exit_status;
    uint64_t samples;
};

/*
 * Records one run. It returns when a program that it started has ended, even if the recording ended or failed long
 * before.
 */
struct error *recorder_run(const struct recorder_options *options, struct recorder_result *result);
