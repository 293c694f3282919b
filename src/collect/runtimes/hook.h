/* Preloads the hook, which switches on the descriptions of a JVM, Mono or Node from inside its process. Linux only. */
#pragma once

#include "collect/program/launch.h"
#include "collect/program/workspace.h"

/* Tells whether this platform has the hook. */
bool hook_exists(void);

enum hook_build { HOOK_FOR_JVM, HOOK_FOR_JVM_AND_NODE };

/*
 * Changes the plan so that the command loads this build of the hook, in place of any other. It does nothing if the
 * command could not load the hook, or could make no use of it.
 */
struct error *hook_preload(const struct workspace *workspace, enum hook_build build, struct launch_plan *plan);
