/*
 * Usage: pauser MICROSECONDS [tasks]. It does the same work in each of its operations, and then sleeps for that long.
 * With "tasks", each operation has a thread of its own.
 */
#include <hotasm.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPERATIONS = 100 };

static void *operate(void *pause)
{
    for (unsigned long turn = 0, value = 1; turn < 2000000; turn++) {
        value = value * 6364136223846793005UL + 1;
        __asm__ volatile("" : "+r"(value));
    }
    if (*(unsigned *)pause)
        usleep(*(unsigned *)pause);
    return NULL;
}

int main(int count, char **words)
{
    unsigned pause = (unsigned)atoi(words[1]);
    pthread_t task;
    hotasm_begin("work");
    for (int i = 0; i < OPERATIONS; i++) {
        if (count == 2)
            operate(&pause);
        else if (pthread_create(&task, NULL, operate, &pause) || pthread_join(task, NULL))
            return 1;
    }
    hotasm_end_ops("work", OPERATIONS);
    return 0;
}
