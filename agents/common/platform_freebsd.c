#include "common/platform.h"

#include <pthread_np.h>

uint32_t platform_thread_id(void)
{
    return (uint32_t)pthread_getthreadid_np();
}

uint64_t platform_pid_namespace(void)
{
    return 0;
}

void platform_load_sampler(void)
{
}
