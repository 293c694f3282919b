/*
 * Spreads CPU time over functions and threads. Usage: spread MILLISECONDS FUNCTIONS THREADS.
 * It writes the CPU seconds that it took to the file "own", so that they can be told from its profiler's.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The benchmark generates these. */
extern void (*const functions[])(void);

static long thread_nanoseconds, function_count;
static pthread_barrier_t all_alive;

static long nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void *work(void *unused)
{
    for (long next = 0; nanoseconds(CLOCK_THREAD_CPUTIME_ID) < thread_nanoseconds; next++)
        functions[next % function_count]();
    pthread_barrier_wait(&all_alive);
    return unused;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    long thread_count = atol(argv[3]);
    function_count = atol(argv[2]);
    thread_nanoseconds = atol(argv[1]) * 1000000 / thread_count;
    pthread_barrier_init(&all_alive, NULL, (unsigned)thread_count + 1);
    pthread_t *threads = calloc((size_t)thread_count, sizeof *threads);
    for (long i = 0; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, work, NULL))
            return 1;
    pthread_barrier_wait(&all_alive);
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    FILE *own = fopen("own", "w");
    return !own || fprintf(own, "%f\n", (double)nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / 1e9) < 0 || fclose(own);
}
