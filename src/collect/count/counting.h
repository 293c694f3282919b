/* One counted run of a program. */
#pragma once

#include "collect/events/event_set.h"
#include "recording/counts.h"

#include <sys/types.h>

struct counting_options {
    char *const *command; /* This is ignored if there is a pid. */
    pid_t pid;
    const struct event_set *events;
    uint64_t delay, duration;
    bool keeps_standard_output; /* The caller will write there. */
    bool is_run_again;          /* Another run needs the same descriptors and working folder. */
};

struct counting_result {
    bool could_not_start, was_interrupted;
    int exit_status;
    /* These add up over the runs that share the result. The names are in the arena of the counts. */
    uint64_t cpu_time;
    struct unreached_time_record unreached[UNREACHED_CAUSE_COUNT];
};

/* Adds a run to `counts`, within counts->window if that is set. Returns when a started program has ended. */
struct error *counting_run(const struct counting_options *options, struct counts *counts,
                           struct counting_result *result);

/* After the last run, this adds a diagnostic if a notable part of the CPU time was out of the counters' reach. */
void counting_explain_missing_time(const struct counting_result *result, struct counts *counts);
