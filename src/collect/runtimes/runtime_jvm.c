#include "base/file.h"
#include "base/text.h"
#include "collect/runtimes/jvm_loading.h"
#include "collect/runtimes/runtime.h"
#include "formats/spool_layout.h"

static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    const char *agent_option = NULL;
    TRY(jvm_plan_loading(workspace, plan, &agent_option));
    if (!agent_option)
        return NULL;
    const char *users_own = getenv("JAVA_TOOL_OPTIONS");
    const char *options = launch_plan_join(plan, users_own, ' ', agent_option);
    /* A JVM prints a line when it finds JAVA_TOOL_OPTIONS, so avoid that where we can. */
    bool takes_arguments = !users_own && text_equal(path_base(plan->arguments.items[0]), "java");
    if (takes_arguments)
        launch_plan_insert_argument(plan, 1, agent_option);
    launch_plan_set(plan, takes_arguments ? CHILD_JVM_OPTIONS_VARIABLE : "JAVA_TOOL_OPTIONS", options);
    return NULL;
}

const struct runtime_type jvm_runtime = {.name = "java", .prepare = prepare};
