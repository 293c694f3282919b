/* How DTrace differs between systems. Each platform has one file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Apple silicon runs no program without a signature, so one must take the place of Apple's. */
#define DTRACE_UNRESTRICTED_COPY "a copy that you have signed ad hoc (codesign --force --sign - COPY)"

struct dtrace_system {
    const char *how_to_get; /* This is the advice for when there is no dtrace, or no driver for it. */
    const char *clock;      /* This is the D variable that comes nearest to clock_now. */
    /* A value of that variable, times `numerator`, divided by `denominator`, is in nanoseconds. */
    uint32_t numerator, denominator;
    /*
     * If this is set, adding `offset` to those nanoseconds gives our time. Otherwise the wall clock has to link the
     * two.
     */
    bool is_our_clock;
    int64_t offset;
    const char *stack_options; /* A script that copies stacks needs these lines. It may be NULL. */
    const char *obstacle;      /* This says why a dtrace that hotasm starts may never get going, or is NULL. */
};

struct dtrace_system dtrace_system_describe(void);

/* Tells whether the system keeps even root from looking into this running process. */
bool dtrace_system_restricts(pid_t pid);
