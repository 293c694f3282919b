/*
 * Before glibc 2.33, stat and its kin were macros for other functions, which musl has only in part. On both
 * architectures the kernel's struct is the C library's, so these ask the kernel.
 */
#include "old_version.h"

#include <linux/fcntl.h>
#include <sys/syscall.h>

long syscall(long number, ...);

#define REPLACE_BOTH_WIDTHS(name, parameters, ...)                                                                     \
    REPLACE(int, name, parameters)                                                                                     \
    {                                                                                                                  \
        return (int)syscall(__VA_ARGS__);                                                                              \
    }                                                                                                                  \
    REPLACE(int, name##64, parameters)                                                                                 \
    {                                                                                                                  \
        return (int)syscall(__VA_ARGS__);                                                                              \
    }

REPLACE_BOTH_WIDTHS(stat, (const char *path, void *status), SYS_newfstatat, AT_FDCWD, path, status, 0)
REPLACE_BOTH_WIDTHS(lstat, (const char *path, void *status), SYS_newfstatat, AT_FDCWD, path, status,
                    AT_SYMLINK_NOFOLLOW)
REPLACE_BOTH_WIDTHS(fstat, (int fd, void *status), SYS_fstat, fd, status)
REPLACE_BOTH_WIDTHS(fstatat, (int fd, const char *path, void *status, int flags), SYS_newfstatat, fd, path, status,
                    flags)
