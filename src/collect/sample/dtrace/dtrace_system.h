/* How DTrace differs between systems. Each platform has one file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct dtrace_system {
    const char *how_to_get; /* Advice for when there is no dtrace, or no driver for it. */
    const char *clock;      /* The D variable that comes nearest to clock_now. */
    /* A reading, times `numerator`, over `denominator`, is nanoseconds. */
    uint32_t numerator, denominator;
    /* Adding `offset` to those gives our time. Otherwise the wall clock has to link the two. */
    bool is_our_clock;
    int64_t offset;
    const char *obstacle; /* Why a dtrace that hotasm starts may never get going, or NULL. */
};

struct dtrace_system dtrace_system_describe(void);

/* Whether the system keeps even root from looking into this running process. */
bool dtrace_system_restricts(pid_t pid);
