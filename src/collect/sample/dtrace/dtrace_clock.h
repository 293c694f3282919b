/* Puts DTrace's times on our clock. */
#pragma once

#include "collect/sample/dtrace/dtrace_system.h"
#include "formats/dtrace_line.h"

struct dtrace_clock {
    struct dtrace_system system;
    int64_t offset, last_estimate;
    bool follows_wall;
};

/* Relates the two clocks by `ready`, the first line of a dtrace that was started after `not_before`. */
struct dtrace_clock dtrace_clock_start(const struct dtrace_line *ready, uint64_t not_before);

/* Takes a later line with the times of both clocks, to follow a drift. */
void dtrace_clock_adjust(struct dtrace_clock *clock, const struct dtrace_line *pair);

/* Returns the time on our clock for a time that dtrace printed. */
uint64_t dtrace_clock_convert(const struct dtrace_clock *clock, uint64_t ticks);
