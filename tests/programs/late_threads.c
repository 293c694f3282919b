/*
 * Usage: late_threads IDLE. Starts idle threads, says "ready" and waits for a line. Then it starts short threads, and
 * works lightly in the first thread, in a new one and in a child, until it is killed.
 */
#include "spin.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

SPINNER(in_old)
SPINNER(in_new)
SPINNER(in_child)

static void *idle(void *microseconds)
{
    usleep((useconds_t)(long)microseconds);
    return NULL;
}

static void *run_new(void *unused)
{
    while (in_new(3))
        usleep(30000);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    for (int i = atoi(argv[1]); i > 0; i--)
        pthread_create(&thread, NULL, idle, (void *)2000000000L);
    puts("ready");
    fflush(stdout);
    getchar();
    for (int i = 0; i < 10; i++)
        pthread_create(&thread, NULL, idle, (void *)150000L);
    pthread_join(thread, NULL);
    usleep(150000);
    pthread_create(&thread, NULL, run_new, NULL);
    if (fork() == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
        while (in_child(3))
            usleep(30000);
    while (in_old(3))
        usleep(30000);
    return 0;
}
