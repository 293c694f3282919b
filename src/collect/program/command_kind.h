/* Tells which programs a command starts and what it asks of them, without running it. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

#include <stdbool.h>

struct command_kind {
    /* Base names: the program's, its link's target's, its #! interpreter's, and "dotnet" for a .NET app's launcher. */
    VECTOR(const char *) names;
    struct arena arena;
};

/* `arguments` ends in NULL. */
struct command_kind command_kind_of(const char *const *arguments);

void command_kind_free(struct command_kind *kind);

/* The file that execvp would run, or NULL. */
char *command_find(const char *name);

/*
 * The arguments and our environment with spaces between them, to search for a user's own options. `with_scripts` adds
 * the start of the files that the first arguments name.
 */
NEVER_NULL char *command_text(const char *const *arguments, bool with_scripts);
