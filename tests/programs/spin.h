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

/*
 * The clock is read seldom. A busy kernel switches tasks when it is read, and a thread that always leaves the processor
 * before the next tick is never seen by a CPU-time timer. So each stretch aims at half of the time that is left.
 */
#define SPINNER(name)                                                                                                  \
    __attribute__((noinline)) long long name(long long milliseconds)                                                   \
    {                                                                                                                  \
        long long start = thread_cpu_ns(), spent = 0, budget = milliseconds * 1000000;                                 \
        for (unsigned long turns = 200000, done = 0; spent < budget;) {                                                \
            for (unsigned long i = 0, x = __LINE__; i < turns; i++) {                                                  \
                x = x * 31 + (x >> 7) + __LINE__;                                                                      \
                __asm__ volatile("" : "+r"(x));                                                                        \
            }                                                                                                          \
            done += turns;                                                                                             \
            spent = thread_cpu_ns() - start;                                                                           \
            turns = 200000 + (spent < budget ? (double)done * (budget - spent) / (spent + 1) / 2 : 0);                 \
        }                                                                                                              \
        return spent;                                                                                                  \
    }

#define SPIN(name, milliseconds) (printf("truth " #name " %lld\n", name(milliseconds)), fflush(stdout))
