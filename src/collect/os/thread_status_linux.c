#include "collect/os/thread_status.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool thread_read_totals(uint32_t pid, uint32_t tid, struct scheduler_totals *totals)
{
    /* This is read very often, so it is spared the checks that file_text makes of a path that could lead anywhere. */
    char path[64], text[96] = "";
    snprintf(path, sizeof path, "/proc/%u/task/%u/schedstat", pid, tid);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, text, sizeof text - 1) < 0)
        return false;
    char *at = text;
    totals->running = strtoull(at, &at, 10);
    totals->runnable = strtoull(at, &at, 10);
    totals->turns = strtoull(at, &at, 10);
    return totals->turns || totals->running;
}

/* The file says "running", or else ends with these two numbers. They are 0 for a thread that has ended. */
bool thread_read_blocked_position(uint32_t pid, uint32_t tid, uint64_t *stack_pointer, uint64_t *address)
{
    AUTO_FREE char *text = file_text("/proc/%u/task/%u/syscall", pid, tid);
    uint64_t *const values[] = {address, stack_pointer};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        char *space = text ? strrchr(text, ' ') : NULL;
        if (!space)
            return false;
        *values[i] = strtoull(space, NULL, 16);
        *space = 0;
    }
    return *stack_pointer;
}

bool thread_waits_can_be_seen(void)
{
    return true;
}
