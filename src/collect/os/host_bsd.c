#include "collect/os/host.h"

#include <sys/param.h>

#include <sys/mount.h>
#include <sys/stat.h>

bool host_may_execute_in(int folder_fd)
{
    struct statfs status;
    return fstatfs(folder_fd, &status) == 0 && !(status.f_flags & MNT_NOEXEC);
}

uint64_t host_pid_namespace(void)
{
    return 0;
}

/* These systems write core dumps only to files. */
void host_forbid_core_dump(void)
{
}

bool host_may_hold_record_lock(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

uint64_t host_stolen_time(void)
{
    return 0;
}

/* These schedulers offer a plain user nothing of the kind. */
void host_ask_for_quick_wakeups(void)
{
}
