#include "isa/operation.h"

const struct semantics *semantics_find(const struct isa *isa)
{
    if (isa && isa == isa_find("x86_64"))
        return &x86_semantics;
    return isa && isa == isa_find("aarch64") ? &aarch64_semantics : NULL;
}
