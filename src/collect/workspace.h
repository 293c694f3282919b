/* A private temporary folder that a run shares with the agents inside the program. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

/* All zeros is none. */
struct workspace {
    char *path;  /* Only hotasm may write here. */
    char *inbox; /* Agents create their spools here. Under root, that includes the agents of other users. */
    int inbox_fd;
    bool keep_agents; /* A program that outlives us may still start others that load them. */
};

struct error *workspace_create(struct workspace *workspace);

/*
 * The path by which programs should load one of hotasm's agents. That is a copy in the workspace where the installed
 * one has a path that a runtime's options cannot hold, or that a program which drops root could not read.
 */
struct error *workspace_offer_agent(const struct workspace *workspace, const char *file_name, char **path);

/* Tells the agents that nobody reads their spools any more. */
void workspace_dismiss_agents(const struct workspace *workspace);

void workspace_remove(struct workspace *workspace);
