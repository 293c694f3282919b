#include "collect/os/processor.h"

#include <sys/sysctl.h>

/* A value has four bytes or eight, and macOS runs on little-endian processors only. */
static uint64_t number_named(const char *name)
{
    uint64_t number = 0;
    return sysctlbyname(name, &number, &(size_t){sizeof number}, NULL, 0) ? 0 : number;
}

struct processor_facts processor_ask_system(void)
{
    static const char *const names[CACHE_LEVEL_COUNT] = {"l1dcachesize", "l2cachesize", "l3cachesize"};
    struct processor_facts facts = {.cache_line = number_named("hw.cachelinesize")};
    for (size_t i = 0; i < CACHE_LEVEL_COUNT; i++) {
        /* On Apple's processors, the plain names describe the small cores. */
        AUTO_FREE char *fastest = string_format("hw.perflevel0.%s", names[i]);
        AUTO_FREE char *plain = string_format("hw.%s", names[i]);
        uint64_t size = number_named(fastest);
        facts.data_caches[i] = size ? size : number_named(plain);
    }
    return facts;
}
