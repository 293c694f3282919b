/* Makes every Mono that a command starts load hotasm's profiler module. */
#pragma once

#include "collect/program/launch.h"

/*
 * Returns the module's path, which the caller frees. Returns NULL if it was not built, or is where the loader cannot be
 * told to look.
 */
char *mono_module_path(void);

/* Changes the plan so that Mono loads the module. With no `inbox`, the module only offers its probes. */
void mono_load_module(struct launch_plan *plan, const char *inbox);
