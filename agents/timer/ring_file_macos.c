#include "timer/ring_file.h"

#include "common/collector.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum collector_state ring_file_find_collector(const char *folder)
{
    return collector_is_at(folder) ? COLLECTOR_LISTENS : COLLECTOR_GONE;
}

uint64_t ring_file_pid(void)
{
    return (uint64_t)getpid();
}

static bool fill_with_zeros(int fd, size_t size)
{
    static char zeros[256 << 10];
    for (size_t part; size; size -= part) {
        part = size < sizeof zeros ? size : sizeof zeros;
        if (write(fd, zeros, part) != (ssize_t)part)
            return false;
    }
    return true;
}

enum timer_problem ring_file_create(const char *path, size_t size, struct timer_file **file)
{
    /* Past the size limit the program would get SIGXFSZ, and on a full disk, a page without space is SIGBUS. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur < size)
        return TIMER_FILE_SIZE_LIMIT;
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno == ENOSPC ? TIMER_NO_SPACE : errno == EMFILE ? TIMER_NO_DESCRIPTOR : TIMER_OUT_OF_REACH;
    bool has_space = fill_with_zeros(fd, size);
    void *memory = has_space ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    close(fd);
    if (memory == MAP_FAILED) {
        unlink(path);
        return has_space ? TIMER_NO_MEMORY : TIMER_NO_SPACE;
    }
    *file = memory;
    (*file)->header.pid = ring_file_pid();
    (*file)->header.pid_namespace = platform_pid_namespace();
    return TIMER_NO_PROBLEM;
}

void ring_file_unmap(struct timer_file *file, size_t size)
{
    munmap(file, size);
}

bool ring_file_leave_notice(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd < 0 ? errno == EEXIST : close(fd) == 0;
}
