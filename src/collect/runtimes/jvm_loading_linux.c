#include "collect/runtimes/jvm_loading.h"

#include "collect/runtimes/hook.h"

/* A JVM does not start if it cannot load an agent that an option names, or if it is to write a CDS archive. */
struct error *jvm_plan_loading(const struct workspace *workspace, struct launch_plan *plan, const char **option)
{
    return hook_preload(workspace, HOOK_FOR_JVM, plan);
}
