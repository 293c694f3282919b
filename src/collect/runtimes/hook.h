/* Preloads the hook, which starts the JVM agent or switches Node's jitdump on, from inside such a process. Linux only.
 */
#pragma once

#include "collect/program/launch.h"
#include "collect/program/workspace.h"

enum hook_build { HOOK_FOR_JVM, HOOK_FOR_JVM_AND_NODE };

/*
 * Changes the plan so that the command loads this build of the hook, in place of any other. It does nothing if the
 * command could not load the hook, or could make no use of it.
 */
struct error *hook_preload(const struct workspace *workspace, enum hook_build build, struct launch_plan *plan);
