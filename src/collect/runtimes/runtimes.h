/* Makes the runtimes that a command may start report their generated code. Each is one file and one row. */
#pragma once

#include "collect/program/launch.h"
#include "collect/program/workspace.h"
#include "collect/runtimes/jit_switch.h"

/* Appends the runtimes' names, separated by "|". */
void runtimes_add_names(struct buffer *names);

/*
 * Changes the plan for each runtime that it may start. `named` is the runtime that the user says a wrapper script
 * starts, or NULL.
 */
struct error *runtimes_prepare(const struct workspace *workspace, const char *named, struct launch_plan *plan);

/* Steps through the switches of all runtimes. Start with *position at 0. Returns NULL at the end. */
const struct jit_switch *runtimes_next_switch(size_t *position);
