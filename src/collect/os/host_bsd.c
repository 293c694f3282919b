#include "collect/os/host.h"

#include <sys/param.h>

#include <sys/mount.h>

bool host_may_execute_in(int folder_fd)
{
    struct statfs status;
    return fstatfs(folder_fd, &status) == 0 && !(status.f_flags & MNT_NOEXEC);
}

uint64_t host_pid_namespace(void)
{
    return 0;
}
