/* What hotasm needs to know about a runtime. Each runtime_*.c file defines one, and runtimes.c lists them. */
#pragma once

#include "collect/program/launch.h"
#include "collect/program/workspace.h"
#include "collect/runtimes/jit_switch.h"

struct runtime_type {
    const char *name; /* The user gives this name to --runtime. */
    /* Changes the plan so that the runtime describes its generated code. */
    struct error *(*prepare)(const struct workspace *workspace, struct launch_plan *plan);
    /*
     * This is NULL for a runtime that loads an agent. An agent costs nothing where its runtime does not start, so it is
     * offered to every command.
     */
    const struct jit_switch *jit_switch;
    const char *commands[8]; /* The switch is turned on for the programs that match these globs. */
};
