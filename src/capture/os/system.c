#include "capture/os/system.h"

#include <errno.h>
#include <signal.h>

bool system_process_exists(uint32_t pid)
{
    return pid > 0 && pid <= INT32_MAX && (kill((pid_t)pid, 0) == 0 || errno != ESRCH);
}
