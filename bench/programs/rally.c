/* Two threads on one CPU work and wake each other, about 100,000 times a second. It prints their wall time. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 200000 };

static int pipes[2][2];
static long turns;

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *play(void *side)
{
    char ball = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (unsigned long turn = 0, value = 1; turn < (unsigned long)turns; turn++) {
            value = value * 6364136223846793005UL + 1;
            __asm__ volatile("" : "+r"(value));
        }
        if ((!side && write(pipes[0][1], &ball, 1) != 1) || read(pipes[!side][0], &ball, 1) != 1 ||
            (side && write(pipes[1][1], &ball, 1) != 1))
            exit(1);
    }
    return NULL;
}

int main(int count, char **arguments)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(0, &one);
    pthread_t other;
    turns = atol(arguments[count - 1]);
    double start = seconds();
    if (sched_setaffinity(0, sizeof one, &one) || pipe(pipes[0]) || pipe(pipes[1]) ||
        pthread_create(&other, NULL, play, pipes))
        return 1;
    play(NULL);
    printf("%f %d\n", seconds() - start, 2 * ROUNDS);
    return 0;
}
