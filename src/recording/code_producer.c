#include "recording/code_producer.h"

#include "base/memory.h"

#include <string.h>

static const char *const names[] = {
    [PRODUCER_JIT] = "jit",   [PRODUCER_STUB] = "stub", [PRODUCER_INTERPRETER] = "interpreter",
    [PRODUCER_C1] = "c1",     [PRODUCER_C2] = "c2",     [PRODUCER_JVMCI] = "jvmci",
    [PRODUCER_MONO] = "mono",
};

enum code_producer code_producer_named(const char *name)
{
    if (!name)
        return PRODUCER_NONE;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i] && strcmp(names[i], name) == 0)
            return (enum code_producer)i;
    }
    return PRODUCER_OTHER;
}

const char *code_producer_name(enum code_producer producer)
{
    return names[producer];
}
