/* Makes the runtimes that a command may start report their generated code. Each is one file and one row. */
#pragma once

#include "collect/launch.h"
#include "collect/workspace.h"

/* `named` is what the user says that a wrapper script starts, or NULL. */
struct error *runtimes_prepare(const struct workspace *workspace, const char *named, struct launch_plan *plan);

struct error *jvm_prepare(const struct workspace *workspace, struct launch_plan *plan);
struct error *mono_prepare(const struct workspace *workspace, struct launch_plan *plan);
