/* One run of "hotasm trace": starts a program or attaches to one, and hands on each hit of the chosen probes. */
#pragma once

#include "collect/trace/trace_selection.h"

struct trace_totals {
    uint64_t started, ended, hits, dropped;
};

struct trace_listener {
    void *context;
    /* This is called when only the program's exec can still fail. */
    struct error *(*start)(void *context);
    void (*hit)(void *context, const struct probe_hit *hit, const struct trace_totals *totals);
    /* This is called several times a second, from the start on. An error ends the trace. */
    struct error *(*flush)(void *context, const struct trace_totals *totals, bool is_last);
    void (*message)(const char *message);
};

struct trace_options {
    probe_patterns patterns;
    VECTOR(const char *) libraries;
    char *const *command; /* This is NULL if there is a pid. */
    uint32_t pid;
    uint64_t duration;
    size_t buffer_size;
    bool keeps_standard_output; /* The listener writes there. */
};

struct trace_result {
    int exit_status;
    bool could_not_start;
};

/* Runs one trace. It waits for a program that it started, even if the trace ends first. */
struct error *tracer_run(const struct trace_options *options, const struct trace_listener *listener,
                         struct trace_result *result);
