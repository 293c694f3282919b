#include "timer/ring_file.h"

#include "timer/kernel.h"
#include "timer/private_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

struct search {
    const char *folder;
    enum collector_state state;
};

static void try_lock(void *pointer)
{
    struct search *search = pointer;
    long fd = KERNEL(openat, AT_FDCWD, search->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        search->state = fd == -EMFILE || fd == -ENFILE ? COLLECTOR_LISTENS : COLLECTOR_OUT_OF_REACH;
        return;
    }
    search->state = KERNEL(flock, fd, LOCK_SH | LOCK_NB) == -EWOULDBLOCK ? COLLECTOR_LISTENS : COLLECTOR_GONE;
    KERNEL(close, fd);
}

enum collector_state ring_file_find_collector(const char *folder)
{
    struct search search = {.folder = folder};
    private_files_run(try_lock, &search);
    return search.state;
}

uint64_t ring_file_pid(void)
{
    return (uint64_t)KERNEL(getpid);
}

struct creation {
    const char *path;
    size_t size;
    long result; /* This is the mapping's address, or minus an errno. */
};

/* On a full disk, a page without space would be SIGBUS. Not every file system can reserve space without a write. */
static long fill_and_map(long fd, size_t size)
{
    static char zeros[32 << 10];
    for (size_t left = size, part; left; left -= part) {
        part = left < sizeof zeros ? left : sizeof zeros;
        long written = KERNEL(write, fd, zeros, part);
        if (written != (long)part)
            return written < 0 ? written : -ENOSPC;
    }
    return KERNEL(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
}

static void create(void *pointer)
{
    struct creation *creation = pointer;
    long fd = creation->result = KERNEL(openat, AT_FDCWD, creation->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    KERNEL(fchmod, fd, 0600); /* The program's umask may have taken these rights away. */
    creation->result = fill_and_map(fd, creation->size);
    if (creation->result < 0) {
        KERNEL(unlinkat, AT_FDCWD, creation->path);
        KERNEL(ftruncate, fd);
    }
    KERNEL(close, fd);
}

static enum timer_problem problem_of(long number)
{
    return number == ENOSPC || number == EDQUOT   ? TIMER_NO_SPACE
           : number == EMFILE || number == ENFILE ? TIMER_NO_DESCRIPTOR
           : number == ENOMEM || number == EAGAIN ? TIMER_NO_MEMORY
                                                  : TIMER_OUT_OF_REACH;
}

enum timer_problem ring_file_create(const char *path, size_t size, struct timer_file **file)
{
    /* Past the size limit, the program would get SIGXFSZ. */
    struct rlimit limit = {0};
    if (KERNEL(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) || limit.rlim_cur < size)
        return TIMER_FILE_SIZE_LIMIT;
    struct creation creation = {.path = path, .size = size};
    private_files_run(create, &creation);
    if (creation.result < 0)
        return problem_of(-creation.result);
    struct stat namespace = {0};
    KERNEL(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &namespace);
    *file = (struct timer_file *)creation.result;
    (*file)->header.pid = ring_file_pid();
    (*file)->header.pid_namespace = namespace.st_ino;
    return TIMER_NO_PROBLEM;
}

void ring_file_unmap(struct timer_file *file, size_t size)
{
    KERNEL(munmap, file, size);
}

bool ring_file_leave_notice(const char *path)
{
    long result = KERNEL(mknodat, AT_FDCWD, path, S_IFREG | 0600);
    return result == 0 || result == -EEXIST;
}
