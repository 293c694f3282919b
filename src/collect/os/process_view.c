#include "collect/os/process_view.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/os/locate.h"
#include "collect/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void process_view_refresh(struct process_view *view)
{
    struct process_status status;
    if (!process_read_status((pid_t)view->pid, &status))
        return;
    view->own_pid = (uint32_t)status.inner_pid;
    view->parent_pid = (uint32_t)status.parent_pid;
    view->user = status.file_user;
    if (!view->was_seen) {
        uint64_t now = clock_now(), age = process_age((pid_t)view->pid);
        view->first_user = view->user;
        view->started = age ? saturating_subtract(now, age) : view->started;
    }
    view->was_seen = true;
    int fd = locate_root(view->pid);
    if (fd >= 0) {
        file_close(&view->root_fd);
        view->root_fd = fd;
    }
}

void process_view_open(struct process_view *view, uint32_t pid, uid_t likely_user, uint64_t earliest_start)
{
    *view = (struct process_view){.pid = pid,
                                  .own_pid = pid,
                                  .root_fd = -1,
                                  .user = likely_user,
                                  .first_user = likely_user,
                                  .started = earliest_start};
    process_view_refresh(view);
}

static bool is_owned(struct process_view *view, const struct stat *status)
{
    if (status->st_uid != view->user && status->st_uid != view->first_user)
        process_view_refresh(view);
    return S_ISREG(status->st_mode) && status->st_nlink <= 1 &&
           (status->st_uid == view->user || status->st_uid == view->first_user);
}

static bool is_stale(const struct process_view *view, const struct stat *status)
{
    /* File times come from a coarse clock, and some file systems keep whole seconds. */
    uint64_t slack = status->st_mtim.tv_nsec ? 50 * MILLISECOND : 2 * SECOND;
    uint64_t age = saturating_subtract(clock_read(CLOCK_REALTIME), time_from_timespec(status->st_mtim));
    return age > saturating_subtract(clock_now(), view->started) + slack;
}

static int open_if_owned(struct process_view *view, int located, const struct stat *status)
{
    if (is_owned(view, status))
        return locate_open(located);
    errno = EPERM;
    return -1;
}

int process_view_open_file(struct process_view *view, const char *path)
{
    AUTO_CLOSE int located = locate_file(view->root_fd, path);
    struct stat status;
    if (located < 0 || fstat(located, &status))
        return -1;
    bool is_left_over = is_stale(view, &status);
    errno = ESTALE;
    return is_left_over ? -1 : open_if_owned(view, located, &status);
}

int process_view_open_mapped(struct process_view *view, const char *path, uint64_t inode)
{
    AUTO_CLOSE int located = locate_file(view->root_fd, path);
    int failure = errno;
    if (located < 0 && (located = locate_among_descriptors(view->pid, path_base(path))) < 0) {
        errno = failure;
        return -1;
    }
    struct stat status;
    if (fstat(located, &status))
        return -1;
    /*
     * If we never saw the process, the best evidence of its user is that the kernel says that it mapped this very file.
     */
    if (!view->was_seen && status.st_ino == inode)
        view->user = view->first_user = status.st_uid;
    return open_if_owned(view, located, &status);
}

bool process_view_delete(struct process_view *view, const char *path)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_CLOSE int folder_fd = locate_folder(view->root_fd, folder);
    struct stat status;
    return folder_fd >= 0 && fstatat(folder_fd, path_base(path), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           !is_stale(view, &status) && is_owned(view, &status) && unlinkat(folder_fd, path_base(path), 0) == 0;
}

bool process_view_read_command(const struct process_view *view, struct buffer *text)
{
    for (enum process_words which = PROCESS_ARGUMENTS; which <= PROCESS_ENVIRONMENT; which++) {
        size_t start = text->size;
        if (!process_read_words((pid_t)view->pid, which, text) || text->size == start)
            return false;
        for (size_t at = start; at < text->size; at++)
            text->data[at] = text->data[at] ? text->data[at] : ' ';
    }
    return true;
}

void process_view_close(struct process_view *view)
{
    file_close(&view->root_fd);
}
