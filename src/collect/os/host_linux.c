#include "collect/os/host.h"

#include "base/clock.h"
#include "base/file.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

/* This counts the numbers on the first line of /proc/stat. */
enum { STEAL_FIELD = 8 };

char *host_program_path(void)
{
    return realpath("/proc/self/exe", NULL);
}

bool host_may_execute_in(int folder_fd)
{
    struct statvfs status;
    return fstatvfs(folder_fd, &status) == 0 && !(status.f_flag & ST_NOEXEC);
}

uint64_t host_pid_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) ? 0 : status.st_ino;
}

void host_discard_front(int fd, uint64_t size)
{
    fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
}

int host_watch_folder(const char *path)
{
    AUTO_CLOSE int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    return fd >= 0 && inotify_add_watch(fd, path, IN_MODIFY | IN_MOVED_TO) >= 0 ? file_take(&fd) : -1;
}

void host_ask_for_quick_wakeups(void)
{
    /* See sched_setattr(2). Since Linux 6.12 a short slice needs no privilege, and lets a waking task go first. */
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice, deadline, period;
    } attributes = {.size = sizeof attributes,
                    .policy = SCHED_OTHER,
                    .flags = 1 /* This is SCHED_FLAG_RESET_ON_FORK. */,
                    .nice = getpriority(PRIO_PROCESS, 0),
                    .slice = 100000};
    if (sched_getscheduler(0) == SCHED_OTHER && attributes.nice >= 0)
        syscall(SYS_sched_setattr, 0, &attributes, 0);
}

char *host_processor(void)
{
    /* Only the first processor's part is read, because the kernel is slow to print them all. */
    AUTO_CLOSE int fd = file_open_regular("/proc/cpuinfo");
    AUTO(buffer_free) struct buffer text = {0};
    file_read_some(fd, 512, &text);
    const char *field = strstr(buffer_text(&text), "model name"), *value = field ? strstr(field, ": ") : NULL;
    return value ? string_format("%.*s", (int)strcspn(value + 2, "\n"), value + 2) : NULL;
}

bool host_signal_is_from_process(const siginfo_t *info)
{
    return info->si_code == SI_USER || info->si_code == SI_QUEUE || info->si_code == SI_TKILL;
}

void host_queue_signal(pid_t pid, int number, union sigval value)
{
    sigqueue(pid, number, value);
}

void host_forbid_core_dump(void)
{
    prctl(PR_SET_DUMPABLE, 0);
}

bool host_may_hold_record_lock(int fd)
{
    /* Unlike F_GETLK, this also finds the locks of our own process. */
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_pid > 0;
}

uint64_t host_stolen_time(void)
{
    AUTO_CLOSE int fd = file_open_regular("/proc/stat");
    AUTO(buffer_free) struct buffer text = {0};
    file_read_some(fd, 256, &text);
    char *at = strchr(buffer_text(&text), ' ');
    uint64_t ticks = 0;
    for (int field = 1; at && field <= STEAL_FIELD; field++)
        ticks = strtoull(at, &at, 10);
    return ticks * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}
