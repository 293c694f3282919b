/* Finds a path by which a program can load one of hotasm's agents, and copies the agent if need be. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

/* A runtime's options or the loader's lists cannot hold a path with one of these. */
#define AWKWARD_IN_OPTIONS " \t\n\"'=,:;$"

/* Fails if an agent is missing from the installation. */
struct error *agent_files_check(const char *file_name);

/* Tells whether every user may read a file. */
bool agent_files_are_public(const char *path);

/* Copies an agent to a new file in a folder. Returns 0 or an errno. */
int agent_files_copy(const char *installed, int folder_fd, const char *name);

/*
 * Returns a path to an agent that outlasts the run, so that a daemon can go on loading it and nobody else can put code
 * under its name. That is the installed one, unless it is awkward, or closed to the users that root's programs may
 * become; then it is a copy in hotasm's cache. The caller frees it. Returns NULL if there is no such path.
 */
char *agent_files_lasting_path(const char *file_name);
