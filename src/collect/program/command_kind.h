/* Tells which programs a command starts and what it asks of them, without running it. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

#include <stdbool.h>

struct command_kind {
    /*
     * These are the base names of the program, its link's target and its #! interpreter, and "dotnet" for a .NET app's
     * launcher.
     */
    VECTOR(const char *) names;
    struct arena arena;
};

/* Examines a command, whose `arguments` end in NULL. The caller frees the result. */
struct command_kind command_kind_of(const char *const *arguments);

void command_kind_free(struct command_kind *kind);

/* Returns the path of the file that execvp would run, which the caller frees, or NULL. */
char *command_find(const char *name);

/*
 * Returns the arguments and our environment with spaces between them, to search for a user's own options.
 * `with_scripts` adds the start of the files that the first arguments name. The caller frees the text.
 */
NEVER_NULL char *command_text(const char *const *arguments, bool with_scripts);
