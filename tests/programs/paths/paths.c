/*
 * Usage: paths DEPTH ROUNDS [signal|thread|large]. Each round goes down another path of DEPTH steps, and works in the
 * leaf whose number is the path's checksum. So every stack shows by itself whether it is right.
 */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noipa))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

#ifndef LARGE_FRAMES
#define LARGE_FRAMES 200
#endif

struct path {
    unsigned left, seed, sum;
};

static unsigned depth, rounds;
static const char *mode;
static struct path interrupted;

/* Much of this is in a PLT entry, in the vdso and in libc's prologues. */
#define LEAF(number)                                                                                                   \
    APART static void leaf_##number(void)                                                                              \
    {                                                                                                                  \
        struct timespec now;                                                                                           \
        for (int i = 0; i < 1500; i++) {                                                                               \
            clock_gettime(CLOCK_MONOTONIC, &now);                                                                      \
            KEEP(strlen(mode));                                                                                        \
        }                                                                                                              \
    }
LEAF(0)
LEAF(1)
LEAF(2)
LEAF(3)
LEAF(4)

static void go_on(struct path path, unsigned step);

APART static void step_1(struct path path)
{
    go_on(path, 1);
    KEEP(0);
}

APART static void step_2(struct path path)
{
    _Alignas(64) char realigned[64];
    go_on(path, 2);
    KEEP(realigned);
}

APART static void step_3(struct path path)
{
    char *of_any_size = alloca(path.seed % 64 + 1);
    go_on(path, 3);
    KEEP(of_any_size);
}

static void on_signal(int number)
{
    go_on(interrupted, 4);
    KEEP(number);
}

APART static void step_4(struct path path)
{
    interrupted = path;
    if (strcmp(mode, "signal") == 0)
        raise(SIGUSR1);
    else
        go_on(path, 4);
    KEEP(0);
}

static inline __attribute__((always_inline)) void go_on(struct path path, unsigned step)
{
    static void (*const leaves[])(void) = {leaf_0, leaf_1, leaf_2, leaf_3, leaf_4};
    static void (*const steps[])(struct path) = {step_1, step_2, step_3, step_4};
    path.sum = (path.sum * 2 + step) % 5;
    path.seed = path.seed * 1103515245 + 12345;
    if (path.left--)
        steps[path.seed >> 16 & 3](path);
    else
        leaves[path.sum]();
}

APART static void *run_rounds(void *unused)
{
    for (unsigned round = 0; round < rounds; round++)
        go_on((struct path){.left = depth, .seed = round}, 0);
    return unused;
}

/* These frames are together far more than a sample can copy. */
APART static void large_frame(int left)
{
    char space[2048];
    memset(space, left, sizeof space);
    KEEP(space);
    if (left)
        large_frame(left - 1);
    else
        run_rounds(NULL);
    KEEP(space);
}

int main(int count, char **arguments)
{
    depth = (unsigned)atoi(arguments[1]);
    rounds = (unsigned)atoi(arguments[2]);
    mode = count > 3 ? arguments[3] : "";
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_NODEFER}, NULL);
    pthread_t thread;
    if (strcmp(mode, "thread") == 0)
        return pthread_create(&thread, NULL, run_rounds, NULL) || pthread_join(thread, NULL);
    if (strcmp(mode, "large") == 0)
        large_frame(LARGE_FRAMES - 1);
    else
        run_rounds(NULL);
    return 0;
}
