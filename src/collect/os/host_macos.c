#include "collect/os/host.h"

#include "base/file.h"

#include <fcntl.h>
#include <libproc.h>
#include <sys/sysctl.h>
#include <unistd.h>

enum { HOLE_ALIGNMENT = 64 << 10 };

char *host_program_path(void)
{
    char path[PROC_PIDPATHINFO_MAXSIZE];
    return proc_pidpath(getpid(), path, sizeof path) > 0 ? realpath(path, NULL) : NULL;
}

char *host_processor(void)
{
    char name[256] = "";
    return sysctlbyname("machdep.cpu.brand_string", name, &(size_t){sizeof name - 1}, NULL, 0) ? NULL
                                                                                               : string_copy(name);
}

void host_discard_front(int fd, uint64_t size)
{
    fcntl(fd, F_PUNCHHOLE, &(struct fpunchhole){.fp_length = (off_t)(size - size % HOLE_ALIGNMENT)});
}

/* macOS gives all these signals the same code, so what a terminal could have sent us is taken to be from there. */
bool host_signal_is_from_process(const siginfo_t *info)
{
    int number = info->si_signo;
    /* These are nearly always about hotasm itself. */
    if (number == SIGCHLD || number == SIGPIPE || number == SIGXFSZ || number == SIGXCPU || number == SIGTTIN ||
        number == SIGTTOU)
        return false;
    if (number != SIGINT && number != SIGQUIT && number != SIGTSTP && number != SIGWINCH && number != SIGINFO)
        return true;
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return terminal < 0 || tcgetpgrp(terminal) != getpgrp();
}

void host_queue_signal(pid_t pid, int number, union sigval value)
{
    kill(pid, number);
}
