/* Watches the clock for a second, and prints what share of that time interrupts took from it. */
#include <stdio.h>
#include <time.h>

/* In nanoseconds. A longer gap is another process's turn. */
enum { SHORTEST_GAP = 1000, LONGEST_GAP = 200000, DURATION = 1000000000 };

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

int main(void)
{
    long running = 0, interrupted = 0;
    for (long last = now(), step; running < DURATION; last += step) {
        step = now() - last;
        if (step < SHORTEST_GAP)
            running += step;
        else if (step < LONGEST_GAP)
            interrupted += step;
    }
    printf("%f\n", (double)interrupted / (double)(running + interrupted));
    return 0;
}
