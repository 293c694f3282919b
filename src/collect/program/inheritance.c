#include "collect/program/inheritance.h"

#include "base/file.h"
#include "collect/os/host.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

static void close_if_inherited(int fd)
{
    /* All that hotasm opens is closed on exec. A record lock stays with us, so closing its file would release it. */
    int flags = fcntl(fd, F_GETFD);
    if (flags < 0 || flags & FD_CLOEXEC || host_may_hold_record_lock(fd))
        return;
    if (fd > STDERR_FILENO) {
        close(fd);
        return;
    }
    /* A file of ours must never get the number of a standard stream. */
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing >= 0)
        dup2(nothing, fd);
}

void inheritance_close_descriptors(bool keeps_standard_output)
{
    /* In a container, programs reach its log as /proc/1/fd/1. */
    bool is_first_process = getpid() == 1;
    if (!is_first_process)
        close_if_inherited(STDIN_FILENO);
    if (!is_first_process && !keeps_standard_output)
        close_if_inherited(STDOUT_FILENO);
    DIR *folder = opendir("/dev/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        long fd = strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO)
            close_if_inherited((int)fd);
    }
    closedir(folder);
}

struct inherited_timers inheritance_take_timers(void)
{
    struct inherited_timers timers = {0};
    const struct itimerval stopped = {0};
    setitimer(ITIMER_REAL, &stopped, &timers.real);
    setitimer(ITIMER_VIRTUAL, &stopped, &timers.user_time);
    setitimer(ITIMER_PROF, &stopped, &timers.cpu_time);
    return timers;
}

void inheritance_start_timers(const struct inherited_timers *timers)
{
    setitimer(ITIMER_REAL, &timers->real, NULL);
    setitimer(ITIMER_VIRTUAL, &timers->user_time, NULL);
    setitimer(ITIMER_PROF, &timers->cpu_time, NULL);
}
