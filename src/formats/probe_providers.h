/* The providers whose arguments hotasm knows. A note gives only each argument's size and place. */
#pragma once

#include "formats/probe_pattern.h"

struct probe_provider {
    const char *name;
    const char *program; /* The command that has it. */
    const char *advice;  /* For when it is not found. */
};

/* NULL if it is not a known one. */
const struct probe_provider *probe_provider_find(const char *name);

/* No types if the probe is not known, or if it has another number of arguments in this release of its runtime. */
struct probe_types probe_known_types(const char *probe, size_t argument_count, struct arena *arena);
