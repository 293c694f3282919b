#include "collect/os/signals.h"

#include "base/file.h"
#include "collect/os/host.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD, SIGPIPE, SIGXFSZ};

static struct sigaction inherited[COUNT_OF(handled)];
static sigset_t inherited_mask;
static bool is_active;
static int wakeup[2] = {-1, -1};
static volatile sig_atomic_t program, interruption;

static void on_signal(int number, siginfo_t *info, void *context)
{
    int saved = errno;
    bool is_ours = number == SIGCHLD || number == SIGPIPE || number == SIGXFSZ;
    /* A terminal's signals reach the whole group, and a second Ctrl-C means more than the first to many programs. */
    bool from_process = host_signal_is_from_process(info);
    bool only_for_us = from_process ? info->si_pid != program : number == SIGHUP && getsid(0) == getpid();
    if (!is_ours && only_for_us && program)
        kill((pid_t)program, number);
    if (number == SIGINT || number == SIGTERM || number == SIGHUP)
        interruption = number;
    (void)!write(wakeup[1], "", 1);
    errno = saved;
}

static sigset_t handled_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&set, handled[i]);
    return set;
}

int signals_take_over(void)
{
    int failure = file_pipe(wakeup, O_NONBLOCK);
    if (failure)
        return failure;
    struct sigaction action = {
        .sa_sigaction = on_signal, .sa_mask = handled_set(), .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP};
    sigprocmask(SIG_BLOCK, &action.sa_mask, &inherited_mask);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaction(handled[i], &action, &inherited[i]);
    is_active = true;
    return 0;
}

void signals_forward_to(pid_t pid)
{
    program = pid;
    sigset_t set = handled_set();
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

int signals_wakeup_fd(void)
{
    return wakeup[0];
}

void signals_clear_wakeup(void)
{
    char bytes[64];
    (void)!read(wakeup[0], bytes, sizeof bytes);
}

int signals_interruption(void)
{
    return (int)interruption;
}

void signals_restore(void)
{
    if (!is_active)
        return;
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaction(handled[i], &inherited[i], NULL);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    file_close(&wakeup[0]);
    file_close(&wakeup[1]);
    is_active = false;
}
