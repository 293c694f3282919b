/* All times are nanoseconds on HOTASM_CLOCK, which is the JVM's: CLOCK_MONOTONIC, or on macOS CLOCK_UPTIME_RAW. */
#pragma once

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)
#define TIME_NEVER UINT64_MAX

static inline uint64_t time_from_timespec(struct timespec time)
{
    return time.tv_sec < 0 ? 0 : (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

/* Returns 0 if there is no such clock. */
static inline uint64_t clock_read(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) ? 0 : time_from_timespec(now);
}

static inline uint64_t clock_now(void)
{
    return clock_read(HOTASM_CLOCK);
}

static inline uint64_t time_from_timeval(struct timeval time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

/* Dates, as files have them, are seconds since 1970. */
static inline double date_of(struct timespec stamp)
{
    return (double)stamp.tv_sec + (double)stamp.tv_nsec / 1e9;
}

static inline double date_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return date_of(now);
}

static inline double time_in_seconds(uint64_t time)
{
    return (double)time / 1e9;
}

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t saturating_subtract(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}
