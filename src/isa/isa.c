#include "isa/isa.h"

#include "base/memory.h"
#include "isa/aarch64.h"
#include "isa/x86.h"

static const struct {
    const struct isa *isa;
    const char *bsd_name;
} architectures[] = {{&isa_x86_64, "amd64"}, {&isa_aarch64, "arm64"}};

const struct isa *isa_find(const char *architecture)
{
    for (size_t i = 0; architecture && i < COUNT_OF(architectures); i++)
        if (strcmp(architectures[i].isa->name, architecture) == 0 ||
            strcmp(architectures[i].bsd_name, architecture) == 0)
            return architectures[i].isa;
    return NULL;
}

const char *isa_host_name(void)
{
    return HOTASM_ARCHITECTURE;
}
