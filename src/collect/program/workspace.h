/*
 * A private temporary folder that a run shares with the agents inside the program. It may be in a file system that
 * the program controls, so we reach it by descriptors only; the paths are for the program.
 */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

#define JVM_AGENT "libhotasm-jvm" HOTASM_LIBRARY_SUFFIX

/* All zeros means that there is no workspace. */
struct workspace {
    char *path;    /* Only hotasm may write here. */
    char *inbox;   /* Agents create their files here. Under root, that includes the agents of other users. */
    char *warning; /* This tells the user that the temporary folder was full or closed. It may be NULL. */
    int parent_fd, fd, inbox_fd;
    pid_t attached_pid; /* This is the running process in whose /tmp the workspace is, or 0. */
    /* This leaves the agents' copies behind, since a program that outlives us may still start others that load them. */
    bool keep_agents;
};

/* Creates a workspace in $TMPDIR or /tmp. It also removes those that a killed hotasm of this user left behind. */
struct error *workspace_create(struct workspace *workspace);

/* Creates a workspace where a running process can see it, whatever its mount namespace. */
struct error *workspace_create_for(struct workspace *workspace, pid_t pid);

/* Tells a hotasm around this one, if any, that it will not hear from the agents that we give our own settings. */
void workspace_tell_outer_run(void);

/*
 * Gives the path by which programs should load one of hotasm's agents, which the caller frees. The agent is copied if a
 * runtime's options cannot hold its installed path, or if the program might not be able to read it. The copy goes to
 * hotasm's cache, or else into the workspace.
 */
struct error *workspace_offer_agent(const struct workspace *workspace, const char *file_name, char **path);

/* Tells whether the program can no longer find the inbox by its path, as after it has cleaned $TMPDIR. */
bool workspace_was_deleted(const struct workspace *workspace);

/* Tells the agents that nobody reads their files any more. */
void workspace_dismiss_agents(const struct workspace *workspace);

/* Deletes the folder with its contents, and frees the workspace. */
void workspace_remove(struct workspace *workspace);
