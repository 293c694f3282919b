/* Fires USDT probes of the provider "app". Usage: probed MODE [ARGUMENT...]; see main. */
#define _GNU_SOURCE
#define _SDT_HAS_SEMAPHORES 1
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SEMAPHORE(name) volatile unsigned short app_##name##_semaphore __attribute__((section(".probes")))
SEMAPHORE(tick);
SEMAPHORE(numbers);
SEMAPHORE(places);
SEMAPHORE(real);
SEMAPHORE(text);
SEMAPHORE(counted);
SEMAPHORE(job__begin);
SEMAPHORE(job__end);

enum { THREADS = 4 };

static long hits_each, hits_a_second;
long table[4] = {10, 11, 12, 13};
static const char untouched[1 << 20] = {[1 << 19] = 'c', 'o', 'l', 'd'};

static void tick(long thread, long number)
{
    if (app_tick_semaphore) {
        char *text;
        if (asprintf(&text, "hit %ld of %ld", number, thread) < 0)
            abort();
        DTRACE_PROBE3(app, tick, thread, number, text);
        explicit_bzero(text, strlen(text));
        free(text);
    }
}

static void *flood(void *thread)
{
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (long i = 0; i < hits_each; i++) {
        tick((long)thread, i);
        if (hits_a_second && i % 100 == 99) {
            due.tv_nsec += 100 * THREADS * 1000000000L / hits_a_second;
            due = (struct timespec){due.tv_sec + due.tv_nsec / 1000000000, due.tv_nsec % 1000000000};
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        }
    }
    return NULL;
}

static void run_threads(void)
{
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, flood, (void *)i))
            abort();
    for (long i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

__attribute__((noinline)) void fire_places(long *array, long index)
{
    DTRACE_PROBE3(app, places, table[2], array[index], array[1]);
}

static void fire_forms(int one)
{
    DTRACE_PROBE7(app, numbers, (int8_t)-one, (uint8_t)-one, (int16_t)(-300 * one), -one, (uint64_t)-one,
                  INT64_MIN + one, -7);
    fire_places(table, 3 * one);
    DTRACE_PROBE2(app, real, 0.5 * one, one);
    static char long_text[5000];
    memset(long_text, 'x', sizeof long_text - 1);
    const char *texts[] = {untouched + (1 << 19), "", NULL, (char *)16, "\033[31m\"\\\n\xff é", long_text};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        DTRACE_PROBE1(app, text, texts[i]);
    const char *volatile word = "countedXXX";
    DTRACE_PROBE3(app, counted, word, 7 * one, 42);
}

/* A new process is traced only after a moment, so these keep firing for a while. */
static void tick_slowly(long thread, long count)
{
    for (long i = 0; i < count; i++, usleep(10000))
        tick(thread, i);
}

static int run_children(char *self)
{
    for (long child = 1; child <= 2; child++) {
        pid_t pid = fork();
        if (pid == 0 && child == 2)
            execl(self, self, "slowly", "2", "60", NULL);
        if (pid == 0)
            tick_slowly(child, 60);
        if (pid <= 0)
            _exit(pid < 0);
    }
    tick(0, 0);
    int status, failures = 0;
    while (wait(&status) > 0)
        failures += status != 0;
    return failures;
}

/* The path comes from the environment, where hotasm cannot foresee it. */
static int run_plugin(long count)
{
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
    if (!plugin)
        return 1;
    void (*fire)(long) = (void (*)(long))dlsym(plugin, "plugin_fire");
    for (long i = 0; i < count; i++, usleep(10000))
        fire(i);
    return 0;
}

static void run_jobs(void)
{
    for (int i = 1; i <= 10; i++) {
        DTRACE_PROBE1(app, job__begin, i);
        usleep(i == 7 ? 300000 : 1000);
        DTRACE_PROBE1(app, job__end, i);
    }
}

int main(int count, char **words)
{
    const char *mode = words[1];
    long first = count > 2 ? atol(words[2]) : 0, second = count > 3 ? atol(words[3]) : 0;
    hits_each = first;
    hits_a_second = second;
    if (!strcmp(mode, "threads"))
        run_threads();
    if (!strcmp(mode, "forms"))
        fire_forms(count - 1);
    if (!strcmp(mode, "slowly"))
        tick_slowly(first, second);
    if (!strcmp(mode, "jobs"))
        run_jobs();
    if (!strcmp(mode, "children"))
        return run_children(words[0]);
    if (!strcmp(mode, "plugin"))
        return run_plugin(first);
    /* For each line of input: says whether it is traced, and fires in new threads. */
    for (char line[16]; !strcmp(mode, "serve") && fgets(line, sizeof line, stdin); fflush(stdout)) {
        int is_traced = app_tick_semaphore != 0;
        run_threads();
        printf("%d\n", is_traced);
    }
    return !strcmp(mode, "exit") ? (int)first : 0;
}
