/* What macOS and FreeBSD share. They have no namespaces, and hotasm does not look into jails. */
#include "collect/os/process_bsd.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/sysctl_bsd.h"

#include <fcntl.h>
#include <stdio.h>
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

bool process_read_usage(pid_t pid, struct process_usage *usage)
{
    struct process_status status;
    if (!process_read_status(pid, &status))
        return false;
    *usage = (struct process_usage){.parent_pid = status.parent_pid,
                                    .birth = process_birth(pid),
                                    .own.total = process_cpu_time(pid),
                                    .has_ended = status.has_ended};
    AUTO(buffer_free) struct buffer words = {0};
    process_read_words(pid, PROCESS_ARGUMENTS, &words);
    snprintf(usage->name.text, sizeof usage->name.text, "%s", path_base(buffer_text(&words)));
    return true;
}

/* Here a run's CPU time is that of the program and of the children that it waited for. */
void process_add_all(thread_list *pids)
{
}

long long process_latest_pid(void)
{
    return -1;
}

/* It matters only to perf events. */
bool process_is_privileged(pid_t pid)
{
    return false;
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
