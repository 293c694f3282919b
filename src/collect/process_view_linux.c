#include "collect/process_view.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum { COMMAND_SIZE_LIMIT = 4 << 20 };

static uint64_t from_timespec(struct timespec time)
{
    return time.tv_sec < 0 ? 0 : (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static uint64_t time_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return from_timespec(now);
}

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
    AUTO_FREE char *root = string_format("/proc/%u/root", view->pid);
    int fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        file_close(&view->root_fd);
        view->root_fd = fd;
    }
}

void process_view_open(struct process_view *view, uint32_t pid, uid_t likely_user, uint64_t earliest_start)
{
    *view = (struct process_view){pid, pid, 0, false, -1, likely_user, likely_user, earliest_start};
    process_view_refresh(view);
}

static int open_folder_in(int root_fd, const char *path)
{
    AUTO_FREE char *parts = string_copy(path);
    int fd = root_fd < 0 ? open("/", O_PATH | O_DIRECTORY | O_CLOEXEC) : fcntl(root_fd, F_DUPFD_CLOEXEC, 0);
    char *rest = NULL;
    for (char *part = strtok_r(parts, "/", &rest); part && fd >= 0; part = strtok_r(NULL, "/", &rest)) {
        AUTO_CLOSE int outer = file_take(&fd);
        errno = EPERM;
        if (!text_equal(part, ".."))
            fd = openat(outer, part, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    }
    return fd;
}

/* An O_PATH descriptor: merely opening a device can have effects. */
static int locate(int root_fd, const char *path)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_CLOSE int folder_fd = open_folder_in(root_fd, folder);
    return folder_fd < 0 ? -1 : openat(folder_fd, path_base(path), O_PATH | O_NOFOLLOW | O_CLOEXEC);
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
    uint64_t age = saturating_subtract(time_on(CLOCK_REALTIME), from_timespec(status->st_mtim));
    return age > saturating_subtract(clock_now(), view->started) + slack;
}

static int open_if_owned(struct process_view *view, int located, const struct stat *status)
{
    AUTO_FREE char *again = string_format("/proc/self/fd/%d", located);
    if (is_owned(view, status))
        return open(again, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    errno = EPERM;
    return -1;
}

int process_view_open_file(struct process_view *view, const char *path)
{
    AUTO_CLOSE int located = locate(view->root_fd, path);
    struct stat status;
    if (located < 0 || fstat(located, &status))
        return -1;
    bool is_left_over = is_stale(view, &status);
    errno = ESTALE;
    return is_left_over ? -1 : open_if_owned(view, located, &status);
}

int process_view_open_folder(const struct process_view *view, const char *path)
{
    AUTO_CLOSE int located = open_folder_in(view->root_fd, path);
    return located < 0 ? -1 : openat(located, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int locate_among_descriptors(const struct process_view *view, const char *name)
{
    AUTO_FREE char *path = string_format("/proc/%u/fd", view->pid);
    AUTO_FREE char *pattern = string_format("*/%s*", name);
    DIR *descriptors = opendir(path);
    int located = -1;
    for (const struct dirent *entry; descriptors && located < 0 && (entry = readdir(descriptors));) {
        char target[PATH_MAX] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
            text_matches(pattern, target))
            located = openat(dirfd(descriptors), entry->d_name, O_PATH | O_CLOEXEC);
    }
    if (descriptors)
        closedir(descriptors);
    return located;
}

int process_view_open_mapped(struct process_view *view, const char *path, uint64_t inode)
{
    AUTO_CLOSE int located = locate(view->root_fd, path);
    int failure = errno;
    if (located < 0 && (located = locate_among_descriptors(view, path_base(path))) < 0) {
        errno = failure;
        return -1;
    }
    struct stat status;
    if (fstat(located, &status))
        return -1;
    /* Of a process that we never saw, the kernel's word that it mapped this very file is the best that there is. */
    if (!view->was_seen && status.st_ino == inode)
        view->user = view->first_user = status.st_uid;
    return open_if_owned(view, located, &status);
}

bool process_view_delete(struct process_view *view, const char *path)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_CLOSE int folder_fd = open_folder_in(view->root_fd, folder);
    struct stat status;
    return folder_fd >= 0 && fstatat(folder_fd, path_base(path), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           !is_stale(view, &status) && is_owned(view, &status) && unlinkat(folder_fd, path_base(path), 0) == 0;
}

char *process_view_working_folder(const struct process_view *view)
{
    AUTO_FREE char *link = string_format("/proc/%u/cwd", view->pid);
    char target[PATH_MAX] = "";
    return readlink(link, target, sizeof target - 1) > 0 ? string_copy(target) : NULL;
}

bool process_view_read_command(const struct process_view *view, struct buffer *text)
{
    static const char *const parts[] = {"cmdline", "environ"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        AUTO_FREE char *path = string_format("/proc/%u/%s", view->pid, parts[i]);
        AUTO_CLOSE int fd = file_open_regular(path);
        size_t start = text->size;
        if (fd < 0 || file_read_some(fd, COMMAND_SIZE_LIMIT, text) || text->size == start)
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
