/* Code that looks like a known cause and is not, or is twice. Usage: near_misses recurrences|counters|relay */
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>

enum { COUNT = 5000 };
static unsigned values[COUNT];
static _Alignas(128) long requests;
static _Alignas(128) long errors;
static sem_t batons[2];

static int goes_on(void)
{
    static _Thread_local struct timespec start;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    start = start.tv_sec ? start : now;
    return (now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 < 2000;
}

/* Neither loop could be done with vectors, since each element needs an earlier one. */
__attribute__((noipa)) static void recur(unsigned *all, long distance)
{
    for (long i = 1; i < COUNT; i++)
        all[i] += all[i - 1];
    for (long i = distance; i < COUNT; i++)
        all[i] += all[i - distance];
}

/* The operation is so short that most walks must get past the reading of the clock. */
__attribute__((noipa)) static void *count(void *unused)
{
    while (goes_on()) {
        for (int i = 0; i < 50; i++)
            __atomic_fetch_add(&requests, 1, __ATOMIC_RELAXED);
        for (int i = 0; i < 50; i++)
            __atomic_fetch_add(&errors, 1, __ATOMIC_RELAXED);
    }
    return unused;
}

/* Two threads work on one variable in turn, as they do for a task that moves between them. */
static void *relay(void *number)
{
    for (int turn = 0; turn < 20; turn++) {
        sem_wait(&batons[(long)number]);
        for (int i = 0; i < 8000000; i++)
            __atomic_fetch_add(&requests, 1, __ATOMIC_RELAXED);
        sem_post(&batons[!number]);
    }
    return NULL;
}

int main(int argument_count, char **arguments)
{
    if (strcmp(arguments[1], "recurrences") == 0) {
        while (goes_on())
            recur(values, 2);
        return 0;
    }
    void *(*work)(void *) = strcmp(arguments[1], "relay") == 0 ? relay : count;
    pthread_t other;
    sem_init(&batons[0], 0, 1);
    sem_init(&batons[1], 0, 0);
    pthread_create(&other, NULL, work, (void *)1);
    work(NULL);
    return pthread_join(other, NULL);
}
