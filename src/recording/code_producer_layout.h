/* The producers of code and their names. Agents include this header, so it stands alone. */
#pragma once

enum code_producer {
    PRODUCER_NONE,  /* The code is native, or the recording does not say. */
    PRODUCER_OTHER, /* The name is one that this release does not know. */
    PRODUCER_JIT,   /* A compiler that its runtime does not name. */
    PRODUCER_STUB,
    PRODUCER_INTERPRETER,
    PRODUCER_C1,
    PRODUCER_C2,
    PRODUCER_JVMCI,
    PRODUCER_MONO,
};

enum { PRODUCER_COUNT = PRODUCER_MONO + 1 };

/* Returns the name that recordings and reports use, a static string, or NULL for PRODUCER_NONE and PRODUCER_OTHER. */
static inline const char *code_producer_name(enum code_producer producer)
{
    static const char *const names[PRODUCER_COUNT] = {
        [PRODUCER_JIT] = "jit",   [PRODUCER_STUB] = "stub", [PRODUCER_INTERPRETER] = "interpreter",
        [PRODUCER_C1] = "c1",     [PRODUCER_C2] = "c2",     [PRODUCER_JVMCI] = "jvmci",
        [PRODUCER_MONO] = "mono",
    };
    return names[producer];
}
