/* What the DTrace sampler's files share. */
#pragma once

#include "capture/kernel/dtrace_kernel.h"
#include "collect/sample/dtrace/dtrace_clock.h"
#include "collect/sample/dtrace/dtrace_processes.h"
#include "collect/sample/dtrace/dtrace_run.h"
#include "formats/dtrace_stacks.h"

struct dtrace_sample {
    struct sample sample;
    struct dtrace_stack *stack; /* This may be NULL. */
};

struct dtrace_state {
    struct sampler sampler;
    struct sample_sink *sink;
    struct dtrace_run run;
    struct dtrace_clock clock;
    struct dtrace_processes processes;
    struct dtrace_kernel kernel;
    struct dtrace_stacks stacks; /* Its convention is NULL without -g. */
    VECTOR(struct dtrace_sample) batch;
    uint64_t period;
    uint32_t unscanned_pid; /* The first drain scans this process, and clears the field. */
    uint64_t ready_at, newest;
    uint64_t drops_recorded, malformed_lines, void_samples, mistimed_samples, samples_without_stack;
    bool saw_end, is_stopping, is_over;
};

/* Ends dtrace, and writes the kernel's functions and all that went wrong. */
void dtrace_finish(struct dtrace_state *state);
