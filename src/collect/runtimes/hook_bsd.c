#include "collect/runtimes/hook.h"

bool hook_exists(void)
{
    return false;
}
