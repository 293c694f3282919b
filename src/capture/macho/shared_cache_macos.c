#include "capture/macho/shared_cache.h"

/* dyld exports this, and the SDK leaves it out. NOLINTNEXTLINE(bugprone-reserved-identifier) */
const void *_dyld_get_shared_cache_range(size_t *size);

struct bytes shared_cache_of_host(void)
{
    size_t size = 0;
    const uint8_t *start = _dyld_get_shared_cache_range(&size);
    return (struct bytes){.data = start, .size = start ? size : 0};
}
