/* Reads what hotasm put in the environment. All of it may be called in a child of vfork. */
#pragma once

#include "formats/hook_layout.h"

#include <stdbool.h>

struct settings {
    const char *inbox, *hook, *jvm_agent, *mono_module; /* These point into `text`. */
    char text[HOOK_VALUE_LIMIT];
};

/* Returns false if the environment has no settings. */
bool settings_parse(char *const *environment, struct settings *settings);

/* Also returns false if no collector waits at their inbox any more, or if a sandbox has made the hook withdraw. */
bool settings_read(char *const *environment, struct settings *settings);
