/*
 * Guesses which ELF files a program will map, so that probes can be in them before it does. A wrong guess costs
 * nothing, and a file that is missed is found when it is mapped.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

/* All zeros is an empty list. */
struct likely_files {
    VECTOR(const char *) paths; /* Links in these paths have been resolved. */
    struct arena arena;
};

/* Adds a program or a library, or a script's interpreter, and what that loads. A bare name is looked for on PATH. */
void likely_files_add(struct likely_files *files, const char *name);

void likely_files_free(struct likely_files *files);
