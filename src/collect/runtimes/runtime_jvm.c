#include "base/file.h"
#include "base/text.h"
#include "collect/runtimes/jvm_loading.h"
#include "collect/runtimes/runtime.h"
#include "formats/spool_layout.h"

/* It goes before the user's options, which may still turn it off. */
#define FRAME_POINTER_OPTION "-XX:+PreserveFramePointer"

static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    const char *agent_option = NULL, *frame_option = plan->wants_frame_pointers ? FRAME_POINTER_OPTION : NULL;
    TRY(jvm_plan_loading(workspace, plan, &agent_option));
    if (!agent_option && !frame_option)
        return NULL;
    const char *users_own = getenv("JAVA_TOOL_OPTIONS");
    const char *options =
        launch_plan_join(plan, frame_option, ' ', launch_plan_join(plan, users_own, ' ', agent_option));
    /* A JVM prints a line when it finds JAVA_TOOL_OPTIONS, so avoid that where we can. */
    bool takes_arguments = !users_own && text_equal(path_base(plan->arguments.items[0]), "java");
    if (takes_arguments && agent_option)
        launch_plan_insert_argument(plan, 1, agent_option);
    if (takes_arguments && frame_option)
        launch_plan_insert_argument(plan, 1, frame_option);
    launch_plan_set(plan, takes_arguments ? CHILD_JVM_OPTIONS_VARIABLE : "JAVA_TOOL_OPTIONS", options);
    return NULL;
}

const struct runtime_type jvm_runtime = {.name = "java", .prepare = prepare};
