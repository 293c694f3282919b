/*
 * Usage: waits MODE. "naps" works and sleeps in two places by turns, beside an idle pool. "crowd" runs three busy
 * threads on one CPU. "rally" has two threads wake each other as fast as they can. Each prints what its own clocks
 * measured.
 * In "queue", eight threads need one semaphore.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static long read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static long runnable_time(void)
{
    long runnable = 0;
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    if (file && fscanf(file, "%*d %ld", &runnable) != 1)
        runnable = 0;
    if (file)
        fclose(file);
    return runnable;
}

static void tell(long start)
{
    long wall = read_clock(CLOCK_MONOTONIC) - start, running = read_clock(CLOCK_THREAD_CPUTIME_ID);
    long runnable = runnable_time();
    printf("thread %d %ld %ld %ld\n", gettid(), running, runnable, wall - running - runnable);
}

APART static void work(long nanoseconds)
{
    for (long end = read_clock(CLOCK_THREAD_CPUTIME_ID) + nanoseconds; read_clock(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 5000; i++)
            continue;
}

APART static int long_nap(void)
{
    return usleep(9000) + 1; /* the long nap */
}

APART static int short_nap(void)
{
    return usleep(3000) + 1;
}

static void *await_work(void *unused)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&lock);
    for (;;)
        pthread_cond_wait(&has_work, &lock);
    return unused;
}

static void *be_busy(void *start)
{
    work(400000000);
    tell(*(long *)start);
    return NULL;
}

static void *wait_for_turn(void *turn)
{
    sem_wait(turn);
    usleep(150000);
    sem_post(turn);
    return NULL;
}

static int pipes[2][2];

static void rally(int side)
{
    char ball = 0;
    for (int i = 0; i < 150000; i++)
        if (write(pipes[side][1], &ball, 1) != 1 || read(pipes[!side][0], &ball, 1) != 1)
            _exit(1);
}

static void *return_balls(void *unused)
{
    rally(1);
    return unused;
}

int main(int count, char **arguments)
{
    long start = read_clock(CLOCK_MONOTONIC);
    pthread_t threads[8];
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (strcmp(arguments[count - 1], "naps") == 0) {
        for (int i = 0; i < 8; i++)
            pthread_create(&threads[i], NULL, await_work, NULL);
        for (int i = 0; i < 150; i++) {
            work(3000000);
            long_nap();
            short_nap();
        }
    } else if (strcmp(arguments[count - 1], "crowd") == 0) {
        sched_setaffinity(0, sizeof one, &one);
        for (int i = 0; i < 3; i++)
            pthread_create(&threads[i], NULL, be_busy, &start);
        for (int i = 0; i < 3; i++)
            pthread_join(threads[i], NULL);
    } else if (strcmp(arguments[count - 1], "queue") == 0) {
        sem_t turn;
        sem_init(&turn, 0, 1);
        for (int i = 0; i < 8; i++)
            pthread_create(&threads[i], NULL, wait_for_turn, &turn);
        for (int i = 0; i < 8; i++)
            pthread_join(threads[i], NULL);
    } else if (pipe(pipes[0]) == 0 && pipe(pipes[1]) == 0) {
        sched_setaffinity(0, sizeof one, &one);
        pthread_create(&threads[0], NULL, return_balls, NULL);
        rally(0);
    }
    tell(start);
    return 0;
}
