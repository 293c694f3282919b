#include "isa/isa.h"

#include "base/memory.h"
#include "isa/aarch64.h"
#include "isa/aarch64_calls.h"
#include "isa/aarch64_operation.h"
#include "isa/x86.h"
#include "isa/x86_calls.h"
#include "isa/x86_operation.h"

static const struct {
    const struct isa *isa;
    const struct semantics *semantics;
    const struct call_convention *calls;
    const char *bsd_name;
} architectures[] = {
    {.isa = &isa_x86_64, .semantics = &x86_semantics, .calls = &x86_call_convention, .bsd_name = "amd64"},
    {.isa = &isa_aarch64, .semantics = &aarch64_semantics, .calls = &aarch64_call_convention, .bsd_name = "arm64"},
};

const struct isa *isa_find(const char *architecture)
{
    for (size_t i = 0; architecture && i < COUNT_OF(architectures); i++)
        if (strcmp(architectures[i].isa->name, architecture) == 0 ||
            strcmp(architectures[i].bsd_name, architecture) == 0)
            return architectures[i].isa;
    return NULL;
}

const struct semantics *semantics_find(const struct isa *isa)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (architectures[i].isa == isa)
            return architectures[i].semantics;
    return NULL;
}

const struct call_convention *call_convention_find(const struct isa *isa)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (architectures[i].isa == isa)
            return architectures[i].calls;
    return NULL;
}

const char *isa_host_name(void)
{
    return HOTASM_ARCHITECTURE;
}
