/* Code that looks like a known cause and is not, or is twice. Usage: near_misses MODE */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { COUNT = 5000 };
static unsigned values[COUNT];
static _Alignas(128) long requests;
static _Alignas(128) long errors;
static sem_t batons[2];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t spin_lock;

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

static void *keep_busy(void *unused)
{
    for (volatile int turns = 0;; turns = 1)
        (void)turns;
    return unused;
}

/* The threads do meet at the lock now and then, but they are blocked because they sleep. */
static void *nap(void *unused)
{
    while (goes_on()) {
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        for (int i = 0; i < 3000; i++) {
            pthread_mutex_lock(&mutex);
            requests++;
            pthread_mutex_unlock(&mutex);
        }
    }
    return unused;
}

static void *spin(void *unused)
{
    while (goes_on()) {
        pthread_spin_lock(&spin_lock);
        recur(values, 2);
        pthread_spin_unlock(&spin_lock);
    }
    return unused;
}

/* Each call moves so much that the kernel's time goes to copying. */
static void read_much(const char *path)
{
    static char buffer[1 << 20];
    for (int file = open(path, O_RDONLY); goes_on();)
        requests += pread(file, buffer, sizeof buffer, 0);
}

int main(int argument_count, char **arguments)
{
    if (strcmp(arguments[1], "recurrences") == 0) {
        while (goes_on())
            recur(values, 2);
        return 0;
    }
    if (strcmp(arguments[1], "reads") == 0) {
        read_much(arguments[2]);
        return 0;
    }
    void *(*work)(void *) = strcmp(arguments[1], "relay") == 0   ? relay
                            : strcmp(arguments[1], "naps") == 0  ? nap
                            : strcmp(arguments[1], "spins") == 0 ? spin
                                                                 : count;
    pthread_spin_init(&spin_lock, PTHREAD_PROCESS_PRIVATE);
    pthread_t other;
    /* That a third thread runs meanwhile says nothing of the two. */
    if (work == relay)
        pthread_create(&other, NULL, keep_busy, NULL);
    sem_init(&batons[0], 0, 1);
    sem_init(&batons[1], 0, 0);
    pthread_create(&other, NULL, work, (void *)1);
    work(NULL);
    return pthread_join(other, NULL);
}
