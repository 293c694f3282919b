/* Finds a path by which a program can load one of hotasm's agents, and copies the agent if need be. */
#pragma once

/* A runtime's options or the loader's lists cannot hold a path with one of these. */
#define AWKWARD_IN_OPTIONS " \t\n\"'=,:;$"

#include <stdbool.h>

bool agent_files_are_public(const char *path);

/* Copies an agent to a new file in a folder. Returns 0 or an errno. */
int agent_files_copy(const char *installed, int folder_fd, const char *name);

/*
 * Copies an agent to hotasm's cache, unless it is there already. That copy lasts, so a daemon can go on loading it, and
 * nobody else can put code under its name. Returns its path, which the caller frees, or NULL if no cache will do.
 */
char *agent_files_cache(const char *installed);
