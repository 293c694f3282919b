/* What hotasm needs to know about a runtime. Each runtime_*.c file defines one, and runtimes.c lists them. */
#pragma once

#include "collect/program/launch.h"
#include "collect/program/workspace.h"
#include "collect/runtimes/jit_switch.h"

struct runtime_type {
    const char *name; /* The user gives this name to --runtime. */
    /* Changes the plan so that the runtime describes its generated code. */
    struct error *(*prepare)(const struct workspace *workspace, struct launch_plan *plan);
    const struct jit_switch *jit_switch; /* This is NULL unless the runtime itself writes files that we must delete. */
    /*
     * The runtime is prepared for the programs that match these globs. An agent costs nothing where its runtime does
     * not start, so one with no globs is offered to every command.
     */
    const char *commands[8];
    /* Where there is a hook, this is prepared only if the user names it, for a process that the hook does not reach. */
    bool is_served_by_hook;
    bool is_only_for_stacks; /* Unless the user names the runtime, it is prepared only if call stacks are recorded. */
};
