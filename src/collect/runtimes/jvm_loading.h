/* Makes every JVM that a command starts load the agent. Each kind of system has its own way. */
#pragma once

#include "collect/program/launch.h"
#include "collect/program/workspace.h"

/* Changes the plan. If JVMs must be given an option for it, *option is that one, in the plan's arena. */
struct error *jvm_plan_loading(const struct workspace *workspace, struct launch_plan *plan, const char **option);
