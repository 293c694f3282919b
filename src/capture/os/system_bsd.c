#include "capture/os/system.h"

char *system_process_root(uint32_t pid)
{
    return string_copy("");
}
