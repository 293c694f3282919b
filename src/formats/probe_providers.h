/* The providers whose arguments hotasm knows. An ELF note gives only each argument's size and location. */
#pragma once

#include "formats/probe_pattern.h"

struct probe_provider {
    const char *name;
    const char *program; /* This is the command that has the provider. */
    const char *advice;  /* This is shown when the provider is not found. */
};

/* Returns the provider with this name, or NULL if hotasm does not know it. */
const struct probe_provider *probe_provider_find(const char *name);

/*
 * Returns a probe's types. There are none if the probe is not known, or if it has another number of arguments in this
 * release of its runtime.
 */
struct probe_types probe_known_types(const char *probe, size_t argument_count, struct arena *arena);
