#include "collect/runtimes/runtime_mono.h"

#include "base/file.h"
#include "collect/os/host.h"
#include "collect/runtimes/runtime.h"

#include <unistd.h>

/* What the loader takes as a separator or a variable in its search path. */
#define AWKWARD_IN_SEARCH_PATH ":;$"

char *mono_module_path(void)
{
    AUTO_FREE char *path = host_installed_path("lib/hotasm/mono", "libmono-profiler-hotasm" HOTASM_LIBRARY_SUFFIX);
    return access(path, R_OK) == 0 && !strpbrk(path, AWKWARD_IN_SEARCH_PATH) ? TAKE(path) : NULL;
}

/*
 * Mono takes a module's name and no path, so its folder goes on the loader's. That is never a copy in the workspace:
 * a daemon keeps the variable after the workspace has gone, and anyone could then put a libc under that name.
 */
void mono_load_module(struct launch_plan *plan, const char *inbox)
{
    AUTO_FREE char *module = mono_module_path();
    if (!module)
        return;
    AUTO_FREE char *folder = path_folder(module);
    AUTO_FREE char *option = string_format("--profile=hotasm%s%s", inbox ? ":" : "", inbox ? inbox : "");
    launch_plan_set(plan, HOTASM_LIBRARY_PATH, launch_plan_join(plan, getenv(HOTASM_LIBRARY_PATH), ':', folder));
    launch_plan_set(plan, "MONO_ENV_OPTIONS", launch_plan_join(plan, option, ' ', getenv("MONO_ENV_OPTIONS")));
}

static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    mono_load_module(plan, workspace->inbox);
    return NULL;
}

const struct runtime_type mono_runtime = {.name = "mono", .prepare = prepare, .is_served_by_hook = true};
