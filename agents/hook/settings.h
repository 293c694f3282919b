/* Reads what hotasm put in the environment. All of it may be called in a child of vfork. */
#pragma once

#include "formats/hook_layout.h"

#include <stdbool.h>

struct settings {
    const char *inbox, *hook, *jvm_agent; /* These point into `text`. */
    char text[HOOK_VALUE_LIMIT];
};

/* Returns a variable's value, or NULL. `environment` may be NULL. */
const char *settings_value(char *const *environment, const char *name);

/* Returns false if the environment has no settings. */
bool settings_parse(char *const *environment, struct settings *settings);

/* Also returns false if no collector waits at their inbox any more. */
bool settings_read(char *const *environment, struct settings *settings);
