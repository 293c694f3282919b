/* Burns a known amount of CPU time in a function of a chosen name, and prints that truth. */
#pragma once

#include <stdio.h>
#include <time.h>

static inline long long thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#define SPINNER(name)                                                                                                  \
    __attribute__((noinline)) long long name(long long milliseconds)                                                   \
    {                                                                                                                  \
        long long start = thread_cpu_ns(), spent;                                                                      \
        while ((spent = thread_cpu_ns() - start) < milliseconds * 1000000)                                             \
            for (unsigned long i = 0, x = __LINE__; i < 200000; i++) {                                                 \
                x = x * 31 + (x >> 7) + __LINE__;                                                                      \
                __asm__ volatile("" : "+r"(x));                                                                        \
            }                                                                                                          \
        return spent;                                                                                                  \
    }

#define SPIN(name, milliseconds) (printf("truth " #name " %lld\n", name(milliseconds)), fflush(stdout))
