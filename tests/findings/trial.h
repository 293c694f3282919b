/* Repeats an operation or its mended twin. The arguments are "slow" or "mended", and the seconds to run. */
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OPERATION __attribute__((noinline)) static long

static volatile long trial_sink;

static inline int trial_is_mended(char **arguments)
{
    return strcmp(arguments[1], "mended") == 0;
}

static inline double trial_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline uint32_t trial_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33);
}

static inline void *trial_repeat(void *operation)
{
    for (;;)
        ((long (*)(void))operation)();
    return NULL;
}

/* Repeats an operation in a second thread, for as long as the program runs. */
static inline void trial_beside(long (*operation)(void))
{
    pthread_t thread;
    pthread_create(&thread, NULL, trial_repeat, (void *)operation);
}

/* Prints the operations a second. */
static inline int trial_run(char **arguments, long (*slow)(void), long (*mended)(void))
{
    long (*volatile operation)(void) = trial_is_mended(arguments) ? mended : slow;
    double start = trial_seconds(), limit = atof(arguments[2]), elapsed, count = 0;
    do {
        trial_sink += operation();
        count++;
    } while ((elapsed = trial_seconds() - start) < limit);
    printf("rate %f\n", count / elapsed);
    return 0;
}
