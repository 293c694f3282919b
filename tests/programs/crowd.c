/* Usage: crowd IDLE BUSY. Starts idle threads, says "ready", waits for a line, then runs short busy threads. */
#include "spin.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * Works for a few ticks on any processor, and returns the thread's CPU time. A timer misses what follows a thread's
 * last tick, and on a busy machine each reading of the clock can make it miss one, so the clock is read only at the
 * end.
 */
__attribute__((noinline)) long long busy(void)
{
    for (unsigned long i = 0, x = 3; i < 25000000; i++) {
        x = x * x + 1;
        __asm__ volatile("" : "+r"(x));
    }
    return thread_cpu_ns();
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void *work(void *total)
{
    *(long long *)total += busy();
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 65536);
    pthread_t thread;
    for (int i = atoi(argv[1]); i > 0; i--)
        if (pthread_create(&thread, &small, idle, NULL))
            return 1;
    puts("ready");
    fflush(stdout);
    getchar();
    long long total = 0;
    for (int i = atoi(argv[2]); i > 0; i--)
        if (pthread_create(&thread, &small, work, &total) || pthread_join(thread, NULL))
            return 1;
    printf("truth busy %lld\n", total);
    return 0;
}
