/* With large-file names, this file could not define both open and open64. */
#undef _FILE_OFFSET_BITS

#include "hook/node/files.h"

#include "common/collector.h"
#include "hook/node/dump.h"
#include "preload/symbols.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static const char *dump_inbox;
static bool is_log_discarded;
static _Atomic int marker_fd = -1;
static FILE *_Atomic dump_stream;

/* V8 insists on a regular file. This one has no name in any folder, and stays empty whatever is written. */
static int make_empty_file(const char *name)
{
    int fd = (int)syscall(SYS_memfd_create, name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0)
        fcntl(fd, F_ADD_SEALS, F_SEAL_GROW);
    return fd;
}

bool node_files_divert(const char *inbox, bool discards_log)
{
    /* V8 maps its jitdump as executable, and recent versions abort if that fails. */
    int fd = make_empty_file("hotasm");
    if (fd < 0)
        return false;
    void *page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
    close(fd);
    if (page == MAP_FAILED)
        return false;
    munmap(page, 1);
    dump_inbox = inbox;
    is_log_discarded = discards_log;
    return true;
}

/* V8 names the file after the process, in the working folder. A script that reads it does not create it. */
static bool is_dump(const char *path, int flags)
{
    char name[sizeof "./jit-2147483647.dump"];
    if (!dump_inbox || !(flags & O_CREAT))
        return false;
    snprintf(name, sizeof name, "./jit-%d.dump", getpid());
    return strcmp(path, name) == 0 || strcmp(path, name + strlen("./")) == 0;
}

static int open_file(__typeof__(&open) next, const char *path, int flags, va_list rest)
{
    bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
    if (!is_dump(path, flags))
        return next(path, flags, mode);
    int fd = make_empty_file(node_dump_create(dump_inbox));
    marker_fd = fd;
    return fd;
}

static FILE *open_stream(__typeof__(&fopen) next, const char *path, const char *mode)
{
    if (!is_log_discarded || *mode != 'w' || fnmatch("isolate-0x*-v8.log", path, 0) != 0)
        return next(path, mode);
    int fd = make_empty_file("v8.log");
    return fd < 0 ? NULL : NEXT(fdopen)(fd, mode);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */

AGENT_ENTRY int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_file(NEXT(open), path, flags, rest);
    va_end(rest);
    return fd;
}

/* musl has only the short names, and its loader gives them for the long ones. */
AGENT_ENTRY int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_file(NEXT(open64) ? NEXT(open64) : NEXT(open), path, flags, rest);
    va_end(rest);
    return fd;
}

AGENT_ENTRY FILE *fopen(const char *path, const char *mode)
{
    return open_stream(NEXT(fopen), path, mode);
}

AGENT_ENTRY FILE *fopen64(const char *path, const char *mode)
{
    return open_stream(NEXT(fopen64) ? NEXT(fopen64) : NEXT(fopen), path, mode);
}

AGENT_ENTRY FILE *fdopen(int fd, const char *mode)
{
    if (fd < 0 || fd != marker_fd)
        return NEXT(fdopen)(fd, mode);
    marker_fd = -1;
    close(fd);
    FILE *stream = node_dump_open_stream();
    dump_stream = stream;
    return stream;
}

/* V8's buffer would lose the newest code, which tends to be the hottest, when Node is killed or outlasts us. */
AGENT_ENTRY int setvbuf(FILE *stream, char *buffer, int mode, size_t size)
{
    bool is_ours = stream == dump_stream;
    if (is_ours)
        dump_stream = NULL;
    return NEXT(setvbuf)(stream, buffer, is_ours ? _IONBF : mode, size);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
