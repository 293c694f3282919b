/*
 * The native program of "hotasm doctor --self-test". For a second of CPU time, three functions take about 4, 2 and 1
 * parts of it, and it then prints what each really took. src/cli/self_test/judge.c knows what else is true of them.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* They are exported, so that a stripped copy still has their names. */
#define KNOWN __attribute__((noinline, visibility("default")))
/* This keeps a branch from becoming a conditional move, and a call from becoming a jump. */
#define KEEP(value) __asm__ volatile("" : "+r"(value))

enum { PHASE_COUNT = 3, TURNS = 20000, PART_NANOSECONDS = 3000000, TOTAL_NANOSECONDS = 1000000000 };

typedef uint64_t step(uint64_t);
KNOWN step self_test_rare, self_test_hot, self_test_warm, self_test_cool, self_test_first, self_test_second,
    self_test_third;

static uint64_t next_random(uint64_t x)
{
    return x * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
}

uint64_t self_test_rare(uint64_t x)
{
    KEEP(x);
    return x;
}

/* One of its branches goes one way a quarter of the time. */
uint64_t self_test_hot(uint64_t x)
{
    for (int i = 0; i < TURNS; i++) {
        x = next_random(x);
        if (x >> 62 == 0)
            KEEP(x);
    }
    return self_test_rare(x) + 1;
}

uint64_t self_test_warm(uint64_t x)
{
    for (int i = 0; i < TURNS; i++)
        x = next_random(x) ^ x >> 7;
    return x;
}

uint64_t self_test_cool(uint64_t x)
{
    for (int i = 0; i < TURNS; i++)
        x = next_random(x) + x / (x >> 40 | 1);
    return x;
}

uint64_t self_test_first(uint64_t x)
{
    return self_test_hot(x) + 1;
}

uint64_t self_test_second(uint64_t x)
{
    return self_test_warm(x) + 2;
}

uint64_t self_test_third(uint64_t x)
{
    return self_test_cool(x) + 3;
}

static long long cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/*
 * A busy kernel switches tasks when the clock is read, so a phase is a count of calls, by the pace of those before. The
 * count varies, so that the program cannot fall into step with a sampler.
 */
int main(void)
{
    step *const steps[PHASE_COUNT] = {self_test_first, self_test_second, self_test_third};
    long long times[PHASE_COUNT] = {0}, calls[PHASE_COUNT] = {0};
    uint64_t x = 1;
    while (times[0] + times[1] + times[2] < TOTAL_NANOSECONDS) {
        for (int phase = 0; phase < PHASE_COUNT; phase++) {
            long long wanted = (PART_NANOSECONDS + (long long)(x >> 44)) << (PHASE_COUNT - 1 - phase);
            long long count = times[phase] ? 1 + wanted * calls[phase] / times[phase] : 1, start = cpu_time();
            for (long long i = 0; i < count; i++)
                x = steps[phase](x);
            times[phase] += cpu_time() - start;
            calls[phase] += count;
        }
    }
    return printf("truth %lld %lld %lld\n", times[0], times[1], times[2]) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
