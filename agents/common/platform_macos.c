#include "common/platform.h"

#include "formats/timer_layout.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

uint32_t platform_thread_id(void)
{
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return (uint32_t)id;
}

uint64_t platform_pid_namespace(void)
{
    return 0;
}

/* The timer agent starts by itself, and only once. */
void platform_load_sampler(void)
{
    const char *path = issetugid() ? NULL : getenv(TIMER_LIBRARY_VARIABLE);
    if (path)
        dlopen(path, RTLD_NOW | RTLD_LOCAL);
}
