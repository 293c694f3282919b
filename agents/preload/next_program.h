/* A program that this process is about to start. All of this may be called in a child of vfork. */
#pragma once

#include "formats/preload_layout.h"
#include "preload/environment.h"

enum start_kind {
    START_BY_EXEC,
    START_BY_SPAWN,
    START_BY_SHELL, /* system and popen start their shell in a way that no hook sees, with `environ`. */
};

struct next_program {
    enum start_kind kind;
    const char *path;
    const char *name;       /* If this is not NULL, a report calls the program so, and not by its path. */
    bool searches_path;     /* A name without a slash is looked for on PATH. */
    bool may_change_folder; /* posix_spawn has actions to take first, so a relative path may mean another file. */
    char *const *arguments, *const *variables;
    /* Makes the call that the program asked for, whose other arguments are in `details`. */
    long (*call)(const struct next_program *program, char *const *variables);
    const void *details;
};

/* Each agent defines this. It decides whether it goes into the program, and returns what next_program_start does. */
long agent_start_program(const struct next_program *program);

/* Tells whether the loader will only list the libraries, as for ldd. It would list ours too. */
bool next_program_only_lists_libraries(const struct next_program *program);

/* Finds the program's file as exec would, and gives it to preload_inspect or preload_judge. */
void next_program_examine(const struct next_program *program, preload_examiner *examine,
                          struct preload_verdict *verdict);

/* Starts the program, and returns the call's result. If `change` is NULL, the environment stays as it is. */
long next_program_start(const struct next_program *program, const struct environment_change *change);
