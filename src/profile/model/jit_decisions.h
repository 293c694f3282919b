/* What the JVMs' compilers decided about the sampled methods. Strings are interned, and NULL where they are absent. */
#pragma once

#include "profile/model/code.h"

struct deoptimisation {
    struct deoptimisation_record record; /* Its time counts from the start of its recording. */
    const struct runtime *runtime;       /* This tells one JVM from another, and may be NULL. */
    size_t recording;
    uint64_t time_left; /* This much of its recording's selected time came after it. */
};

struct refusal {
    struct refusal_record record;
    const struct runtime *runtime;
};

/* All zeros is empty. */
struct jit_decisions {
    VECTOR(struct deoptimisation) deoptimisations; /* These are in the selected time. */
    VECTOR(struct refusal) refusals;               /* These are of the whole run, since a refusal lasts. */
    struct map compilations, entries;
};

/* Makes a compiled Java method known to the next two functions. */
void jit_compilations_add(struct jit_decisions *decisions, struct code *code);

/* Returns the first of one JVM's compilations that have this name, or NULL. Its `namesake` leads to the others. */
const struct code *jit_compilations_of(const struct jit_decisions *decisions, const struct runtime *runtime,
                                       const char *name);

/* Returns the last of them whose verified entry is at an address, or NULL. Other code may have been there too. */
const struct code *jit_compilation_at(const struct jit_decisions *decisions, const struct runtime *runtime,
                                      uint64_t entry);

void jit_decisions_free(struct jit_decisions *decisions);
