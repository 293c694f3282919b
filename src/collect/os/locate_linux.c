#include "collect/os/locate.h"

#include "base/file.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

int locate_root(uint32_t pid)
{
    AUTO_FREE char *root = string_format("/proc/%u/root", pid);
    return open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int locate_folder(int root_fd, const char *path)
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

/* This gives an O_PATH descriptor, because merely opening a device can have effects. */
int locate_file(int root_fd, const char *path)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_CLOSE int folder_fd = locate_folder(root_fd, folder);
    return folder_fd < 0 ? -1 : openat(folder_fd, path_base(path), O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

int locate_among_descriptors(uint32_t pid, const char *name)
{
    AUTO_FREE char *path = string_format("/proc/%u/fd", pid);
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

int locate_open(int located)
{
    AUTO_FREE char *again = string_format("/proc/self/fd/%d", located);
    return open(again, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}
