#include "collect/runtimes/hook.h"
#include "collect/runtimes/runtime.h"

static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    return hook_preload(workspace, HOOK_FOR_JVM_AND_NODE, plan);
}

const struct runtime_type node_runtime = {
    .name = "node",
    .prepare = prepare,
    .commands = {"node", "nodejs", "node??", "node-??", "npm", "npx"},
};
