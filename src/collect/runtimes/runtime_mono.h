/* Has every Mono that a command starts load hotasm's profiler module. */
#pragma once

#include "collect/program/launch.h"

/* NULL if it was not built, or is where the loader cannot be told to look. */
char *mono_module_path(void);

/* With no `inbox`, the module only offers its probes. */
void mono_load_module(struct launch_plan *plan, const char *inbox);
