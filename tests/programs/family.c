/* Spends time in a thread, in a forked child, and in a child after exec. */
#define _GNU_SOURCE
#include "spin.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

SPINNER(in_main)
SPINNER(in_thread)
SPINNER(in_fork)
SPINNER(in_exec)

static void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "worker-1");
    SPIN(in_thread, 400);
    return unused;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        SPIN(in_exec, 400);
        return 0;
    }
    if (fork() == 0) {
        SPIN(in_fork, 400);
        execl(argv[0], argv[0], "again", (char *)NULL);
        return 1;
    }
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    SPIN(in_main, 400);
    pthread_join(thread, NULL);
    wait(NULL);
    return 0;
}
