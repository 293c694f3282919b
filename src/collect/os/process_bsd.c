/* What macOS and FreeBSD share. They have no namespaces, and hotasm does not look into jails. */
#include "collect/os/process_bsd.h"

#include "base/clock.h"
#include "base/sysctl_bsd.h"

#include <fcntl.h>
#include <unistd.h>

bool process_read_kinfo(pid_t pid, void *process, size_t size)
{
    return sysctl_read_exactly(SYSCTL_NAME(CTL_KERN, KERN_PROC, KERN_PROC_PID, pid), process, size);
}

bool process_read_status(pid_t pid, struct process_status *status)
{
    struct kinfo_fields fields;
    if (!process_read_kinfo_fields(pid, &fields))
        return false;
    *status = (struct process_status){
        .pid = fields.pid,
        .inner_pid = fields.pid,
        .parent_pid = fields.parent_pid,
        .user = fields.user,
        .file_user = fields.user,
        .group = fields.group,
        .caught_signals = fields.caught_signals,
        .is_stopped = fields.is_stopped,
        .has_ended = fields.is_zombie,
    };
    return true;
}

uint64_t process_age(pid_t pid)
{
    uint64_t birth = process_birth(pid);
    return birth ? saturating_subtract(process_birth_clock(), birth) : 0;
}

bool process_sees_file(pid_t pid, const char *path)
{
    return true;
}

int process_open_temporary_folder(pid_t pid)
{
    return open("/tmp", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

struct error *process_check_access(pid_t pid, const struct process_status *status)
{
    if (geteuid() == 0 || geteuid() == status->user)
        return NULL;
    return error_new("cannot look into process %d, which is another user's; run hotasm as its user or as root", pid);
}

int64_t process_clock_offset(pid_t pid)
{
    return 0;
}
