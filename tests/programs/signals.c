/* Does with signals what might upset a sampler, or be upset by one. Usage: signals prof|urg|reset|sleep. */
#define _GNU_SOURCE
#include "spin.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

SPINNER(work)

static volatile int from_own_timer, from_elsewhere, interrupted;

static void count(int number, siginfo_t *info, void *context)
{
    ++*(info->si_code == SI_KERNEL ? &from_own_timer : &from_elsewhere);
}

static void *doze(void *unused)
{
    for (int i = 0; i < 200; i++) {
        work(1);
        interrupted += poll(NULL, 0, 1) < 0;
    }
    return unused;
}

int main(int argc, char **argv)
{
    struct sigaction action = {.sa_sigaction = count, .sa_flags = SA_SIGINFO}, old = {0};
    pthread_t sleeper;
    work(100);
    if (strcmp(argv[1], "prof") == 0) {
        sigaction(SIGPROF, &action, &old);
        setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    } else if (strcmp(argv[1], "urg") == 0) {
        sigaction(SIGURG, &action, &old);
    } else if (strcmp(argv[1], "reset") == 0) {
        for (int number = 1; number < NSIG; number++)
            signal(number, SIG_DFL);
    } else {
        pthread_create(&sleeper, NULL, doze, NULL);
    }
    work(500);
    if (strcmp(argv[1], "sleep") == 0)
        pthread_join(sleeper, NULL);
    printf("own %d, foreign %d, interrupted %d, had a handler %d\n", from_own_timer > 20, from_elsewhere, interrupted,
           old.sa_handler != SIG_DFL);
    return 0;
}
