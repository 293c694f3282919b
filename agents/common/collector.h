/* What every agent needs to deal with the collector. All of it may be called in a signal handler. */
#pragma once

#include "common/platform.h"
#include "formats/notice_layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define AGENT_ENTRY __attribute__((visibility("default")))

/* HOTASM_ARCHITECTURE is the collector's. This differs from it in the other slices of a universal library. */
#if defined __aarch64__
#define AGENT_ARCHITECTURE "aarch64"
#elif defined __x86_64__
#define AGENT_ARCHITECTURE "x86_64"
#else
#define AGENT_ARCHITECTURE HOTASM_ARCHITECTURE
#endif

static inline uint64_t collector_clock(void)
{
    struct timespec now;
    clock_gettime(HOTASM_CLOCK, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* The collector holds a lock on its inbox for as long as it listens. */
static inline bool collector_is_at(const char *folder)
{
    int fd = openat(AT_FDCWD, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == EMFILE || errno == ENFILE;
    bool held = flock(fd, LOCK_SH | LOCK_NB) != 0;
    close(fd);
    return held;
}

/* Asked who holds this lock, the kernel gives the collector our pid as it is in the collector's namespace. */
static inline void collector_lock(int fd)
{
    fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET});
}

static inline void collector_leave_notice(const char *folder, enum notice notice)
{
    int folder_fd = openat(AT_FDCWD, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder_fd < 0)
        return;
    int fd = openat(folder_fd, notice_file_of(notice).name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    close(folder_fd);
}
