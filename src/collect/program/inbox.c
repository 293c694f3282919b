#include "collect/program/inbox.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/os/host.h"
#include "collect/os/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Changes within one tick of a file system's clock have the same time. Some tick only once a second. */
#define COARSEST_TICK (1100 * MILLISECOND)
/* A file that could not be taken, as for lack of a descriptor, is tried again after this long. */
#define RETRY_INTERVAL (500 * MILLISECOND)

int inbox_take(int inbox_fd, const char *name)
{
    struct stat status;
    if (fstatat(inbox_fd, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode))
        return -1;
    AUTO_CLOSE int fd = openat(inbox_fd, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    /* A second link could be to anybody's file, and we punch holes in spools. */
    if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode) || status.st_nlink != 1 ||
        unlinkat(inbox_fd, name, 0) || fstat(fd, &status) || status.st_nlink != 0)
        return -1;
    return file_take(&fd);
}

bool inbox_may_have_changed(int inbox_fd, struct inbox_watch *watch)
{
    struct stat status;
    if (fstat(inbox_fd, &status))
        return true;
    uint64_t now = clock_now(), stamp = (uint64_t)status.st_mtim.tv_sec * SECOND + (uint64_t)status.st_mtim.tv_nsec;
    if (stamp != watch->stamp)
        *watch = (struct inbox_watch){.stamp = stamp, .seen_at = now};
    if (watch->told_at > watch->seen_at + COARSEST_TICK && now < watch->told_at + RETRY_INTERVAL)
        return false;
    watch->told_at = now;
    return true;
}

void inbox_adopt(int inbox_fd, const char *suffix, size_t at_most, inbox_adopter *adopt, void *context)
{
    int fd = openat(inbox_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *inbox = fd < 0 ? NULL : fdopendir(fd);
    if (!inbox)
        return;
    for (const struct dirent *entry; at_most && (entry = readdir(inbox));) {
        int taken = text_ends_with(entry->d_name, suffix) ? inbox_take(inbox_fd, entry->d_name) : -1;
        if (taken >= 0) {
            adopt(context, taken);
            at_most--;
        }
    }
    closedir(inbox);
}

uint32_t inbox_lock_holder(int fd)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_pid > 0 ? (uint32_t)lock.l_pid : 0;
}

struct agent_identity inbox_identify(int fd, uint64_t claimed_pid, uint64_t claimed_namespace)
{
    struct agent_identity identity = {.pid = inbox_lock_holder(fd),
                                      .shares_our_pids = claimed_namespace == host_pid_namespace()};
    struct stat file;
    struct process_status process;
    if (!identity.pid && identity.shares_our_pids && claimed_pid <= INT32_MAX && fstat(fd, &file) == 0) {
        bool is_running = process_read_status((pid_t)claimed_pid, &process);
        if (file.st_uid == geteuid() || !is_running || process.user == file.st_uid)
            identity.pid = (uint32_t)claimed_pid;
    }
    if (identity.pid && process_read_status((pid_t)identity.pid, &process) && !process.has_ended)
        identity.clock_shift = process_clock_offset(0) - process_clock_offset((pid_t)identity.pid);
    return identity;
}
