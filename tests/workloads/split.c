/*
 * Three functions that take about 60%, 30% and 10% of the time. Usage: split [seconds] [stretch].
 * A stretch makes each phase that many times longer.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline uint64_t mix(uint64_t x, int rounds, int shift)
{
    for (int i = 0; i < rounds; i++)
        x = (x ^ (x >> shift)) * 0x9E3779B1u + (uint64_t)i;
    return x;
}

__attribute__((noinline)) static uint64_t large(uint64_t x)
{
    return mix(x, 600000, 7);
}
__attribute__((noinline)) static uint64_t medium(uint64_t x)
{
    return mix(x, 300000, 9);
}
__attribute__((noinline)) static uint64_t small(uint64_t x)
{
    return mix(x, 100000, 11);
}

static long long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/*
 * Runs a function for some milliseconds and returns its CPU time. The count of calls is random, so that the program
 * cannot fall into step with a sampler. The clock is read seldom, since a busy kernel switches tasks when it is.
 */
#define PHASE(function)                                                                                                \
    ({                                                                                                                 \
        long long start = cpu_ns();                                                                                    \
        for (int calls = 12 * stretch + rand() % (8 * stretch + 1); calls > 0; calls--)                                \
            sink = function(sink);                                                                                     \
        cpu_ns() - start;                                                                                              \
    })

int main(int argc, char **argv)
{
    static volatile uint64_t sink;
    long long budget = (long long)(1e9 * (argc > 1 ? atof(argv[1]) : 3));
    int stretch = argc > 2 ? atoi(argv[2]) : 1;
    long long in_large = 0, in_medium = 0, in_small = 0;
    while (in_large + in_medium + in_small < budget) {
        in_large += PHASE(large);
        in_medium += PHASE(medium);
        in_small += PHASE(small);
    }
    printf("truth large %lld\ntruth medium %lld\ntruth small %lld\n", in_large, in_medium, in_small);
    return 0;
}
