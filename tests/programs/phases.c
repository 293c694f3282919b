/* Two threads, one after the other. The second runs a function of over 10,000 instructions. */
#include "hotasm.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <time.h>

#define TIMES_10(text) text text text text text text text text text text

#ifndef DIVISOR
#define DIVISOR divisor
#endif

static volatile unsigned long sink, divisor = 7;

static inline unsigned long scramble(unsigned long value)
{
    return value / DIVISOR + 0x9e3779b97f4a7c15; /* the division */
}

__attribute__((noipa)) static void small(void)
{
    unsigned long value = sink;
    for (int i = 0; i < 100000; i++)
        value = scramble(value); /* the inlined call */
    sink = value;
}

#ifndef SMALL_ONLY
__attribute__((noipa, optimize("O0"))) static void huge(void)
{
    for (int i = 0; i < 100; i++) {
        TIMES_10(TIMES_10(TIMES_10(if (sink & 1) sink += 3; sink ^= divisor; sink += 5;)))
    }
}

static void *second(void *unused)
{
    prctl(PR_SET_NAME, "second");
    hotasm_begin("late");
    while (clock() < CLOCKS_PER_SEC * 7 / 10)
        huge();
    hotasm_end("late");
    return NULL;
}
#endif

int main(void)
{
    while (clock() < CLOCKS_PER_SEC * 4 / 10)
        small();
#ifndef SMALL_ONLY
    pthread_t thread;
    pthread_create(&thread, NULL, second, NULL);
    pthread_join(thread, NULL);
#endif
}
