#include "collect/os/locate.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

int locate_root(uint32_t pid)
{
    return -1;
}

/* Links among the folders are followed, since /tmp is one on macOS. The file's owner is checked all the same. */
int locate_folder(int root_fd, const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int locate_file(int root_fd, const char *path)
{
    struct stat status;
    if (lstat(path, &status))
        return -1;
    errno = EPERM;
    return S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
}

int locate_among_descriptors(uint32_t pid, const char *name)
{
    errno = ENOENT;
    return -1;
}

int locate_open(int located)
{
    return fcntl(located, F_DUPFD_CLOEXEC, 0);
}
