#include "common/platform.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

uint32_t platform_thread_id(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

uint64_t platform_pid_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) ? 0 : status.st_ino;
}

void platform_load_sampler(void)
{
}
