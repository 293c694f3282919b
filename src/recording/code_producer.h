/* What generated a piece of code. A recording stores the producer's name, so that later releases can add producers. */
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

/* Returns the producer with exactly this name: PRODUCER_NONE for NULL, and PRODUCER_OTHER for an unknown name. */
enum code_producer code_producer_named(const char *name);

/* Returns the name that recordings and reports use, a static string, or NULL for PRODUCER_NONE and PRODUCER_OTHER. */
const char *code_producer_name(enum code_producer producer);
