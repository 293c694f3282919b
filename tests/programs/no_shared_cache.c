/* Lets macOS's way of opening mapped files be linked on Linux. */
#include "capture/macho/shared_cache.h"

struct bytes shared_cache_of_host(void)
{
    return (struct bytes){0};
}
