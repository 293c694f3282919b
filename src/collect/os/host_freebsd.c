#include "collect/os/host.h"

#include "base/sysctl_bsd.h"

#include <fcntl.h>

char *host_program_path(void)
{
    AUTO(buffer_free) struct buffer path = {0};
    return sysctl_read(SYSCTL_NAME(CTL_KERN, KERN_PROC, KERN_PROC_PATHNAME, -1), &path)
               ? realpath(buffer_text(&path), NULL)
               : NULL;
}

char *host_processor(void)
{
    AUTO(buffer_free) struct buffer name = {0};
    return sysctl_read(SYSCTL_NAME(CTL_HW, HW_MODEL), &name) ? string_copy(buffer_text(&name)) : NULL;
}

void host_discard_front(int fd, uint64_t size)
{
    fspacectl(fd, SPACECTL_DEALLOC, &(struct spacectl_range){.r_len = (off_t)size}, 0, NULL);
}

bool host_signal_is_from_process(const siginfo_t *info)
{
    return info->si_code == SI_USER || info->si_code == SI_QUEUE;
}

void host_queue_signal(pid_t pid, int number, union sigval value)
{
    sigqueue(pid, number, value);
}
