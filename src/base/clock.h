/* All times are nanoseconds on HOTASM_CLOCK, which is the JVM's: CLOCK_MONOTONIC, or on macOS CLOCK_UPTIME_RAW. */
#pragma once

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)
#define TIME_NEVER UINT64_MAX

static inline uint64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(HOTASM_CLOCK, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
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
