/* Prints "NUMBER VALUE" for each signal that it gets, and exits when its standard input has ended. */
#define _GNU_SOURCE
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    struct pollfd inputs[] = {{.fd = signalfd(-1, &all, 0), .events = POLLIN}, {.fd = STDIN_FILENO, .events = POLLIN}};
    dprintf(STDOUT_FILENO, "ready %d\n", getpid());
    struct signalfd_siginfo info;
    while (poll(inputs, 2, -1) > 0 && inputs[0].revents && read(inputs[0].fd, &info, sizeof info) == sizeof info)
        dprintf(STDOUT_FILENO, "%u %d\n", info.ssi_signo, info.ssi_int);
    return 0;
}
