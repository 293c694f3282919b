/* Makes the runtimes that a command may start report their generated code. Each is one file and one row. */
#pragma once

#include "collect/program/launch.h"
#include "collect/program/workspace.h"
#include "collect/runtimes/jit_switch.h"

/* Separated by "|". */
void runtimes_add_names(struct buffer *names);

/* `named` is what the user says that a wrapper script starts, or NULL. */
struct error *runtimes_prepare(const struct workspace *workspace, const char *named, struct launch_plan *plan);

/* Steps through the switches of all runtimes. Start with *position at 0; NULL is the end. */
const struct jit_switch *runtimes_next_switch(size_t *position);
