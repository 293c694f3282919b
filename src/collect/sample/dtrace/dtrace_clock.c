#include "collect/sample/dtrace/dtrace_clock.h"

#include "base/clock.h"

/* Two estimates that differ by more have a step of the wall clock between them. */
#define DRIFT_LIMIT (5 * MILLISECOND)

static uint64_t in_nanoseconds(const struct dtrace_system *system, uint64_t ticks)
{
    return ticks / system->denominator * system->numerator +
           ticks % system->denominator * system->numerator / system->denominator;
}

static int64_t estimate_offset(const struct dtrace_system *system, const struct dtrace_line *pair)
{
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    uint64_t now = clock_now(), age = (uint64_t)wall.tv_sec * SECOND + (uint64_t)wall.tv_nsec - pair->wall_time;
    return (int64_t)(now - age - in_nanoseconds(system, pair->time));
}

struct dtrace_clock dtrace_clock_start(const struct dtrace_line *ready, uint64_t not_before)
{
    struct dtrace_clock clock = {.system = dtrace_system_describe()};
    clock.offset = clock.system.offset;
    uint64_t time = dtrace_clock_convert(&clock, ready->time);
    clock.follows_wall = !clock.system.is_our_clock || time < not_before || time > clock_now();
    if (clock.follows_wall)
        clock.offset = clock.last_estimate = estimate_offset(&clock.system, ready);
    return clock;
}

void dtrace_clock_adjust(struct dtrace_clock *clock, const struct dtrace_line *pair)
{
    if (!clock->follows_wall)
        return;
    int64_t estimate = estimate_offset(&clock->system, pair);
    if ((uint64_t)estimate - (uint64_t)clock->last_estimate + DRIFT_LIMIT < 2 * DRIFT_LIMIT)
        clock->offset = estimate;
    clock->last_estimate = estimate;
}

uint64_t dtrace_clock_convert(const struct dtrace_clock *clock, uint64_t ticks)
{
    return in_nanoseconds(&clock->system, ticks) + (uint64_t)clock->offset;
}
