/* Loads agents into a running HotSpot JVM, through its attach socket. */
#pragma once

#include "collect/program/target.h"
#include "collect/program/workspace.h"

/* A zeroed struct is no agent. */
struct attached_agent {
    const struct target *target;
    char *path;
};

bool jvm_is_running_in(pid_t pid);

/* Loads an agent, or says why the JVM cannot be reached or refused. The attempt never harms the JVM. */
struct error *jvm_attach_agent(struct attached_agent *agent, const struct target *target,
                               const struct workspace *workspace, const char *file_name, const char *options);

/* Tells the agent to finish and go idle. One that cannot be told notices by itself that we have gone. */
void jvm_detach_agent(struct attached_agent *agent);
