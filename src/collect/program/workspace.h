/*
 * A private temporary folder that a run shares with the agents inside the program. It may be in a file system that
 * the program controls, so we reach it by descriptors only; the paths are for the program.
 */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

/* All zeros is none. */
struct workspace {
    char *path;  /* Only hotasm may write here. */
    char *inbox; /* Agents create their files here. Under root, that includes the agents of other users. */
    int parent_fd, fd, inbox_fd;
    pid_t attached_pid; /* The running process in whose /tmp it is, or 0. */
    bool keep_agents;   /* A program that outlives us may still start others that load them. */
};

/* Also removes the workspaces that a killed hotasm of this user left behind. */
struct error *workspace_create(struct workspace *workspace);

/* Where a running process can see it, whatever its mount namespace. */
struct error *workspace_create_for(struct workspace *workspace, pid_t pid);

/*
 * The path by which programs should load one of hotasm's agents. That is a copy in the workspace where the installed
 * one has a path that a runtime's options cannot hold, or that the program might not be able to read.
 */
struct error *workspace_offer_agent(const struct workspace *workspace, const char *file_name, char **path);

/* Tells the agents that nobody reads their files any more. */
void workspace_dismiss_agents(const struct workspace *workspace);

void workspace_remove(struct workspace *workspace);
