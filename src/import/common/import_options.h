/* What the user asks of one import. */
#pragma once

#include <stdbool.h>

struct import_options {
    const char *const *paths; /* The list ends with NULL, and "-" is standard input. */
    const char *output;       /* The recording's path is used only in messages. */
    const char *symfs;        /* If this is not NULL, recorded paths are looked for under this folder. */
    bool uses_debuginfod;
    void (*warn)(const char *message);
};
