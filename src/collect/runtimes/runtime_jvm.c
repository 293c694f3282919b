#include "base/file.h"
#include "collect/runtimes/runtime.h"
#include "formats/spool_layout.h"

/* It goes before the user's options, which may still turn it off. */
#define FRAME_POINTER_OPTION "-XX:+PreserveFramePointer"

static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    AUTO_FREE char *agent = NULL;
    TRY(workspace_offer_agent(workspace, "libhotasm-jvm" HOTASM_LIBRARY_SUFFIX, &agent));
    const char *option = arena_format(&plan->arena, "-agentpath:%s=%s", agent, workspace->inbox);
    const char *options = launch_plan_join(plan, getenv("JAVA_TOOL_OPTIONS"), ' ', option);
    if (plan->wants_frame_pointers)
        options = arena_format(&plan->arena, FRAME_POINTER_OPTION " %s", options);
    /* A JVM prints a line when it finds JAVA_TOOL_OPTIONS, so avoid that where we can. */
    bool is_java = strcmp(path_base(plan->arguments.items[0]), "java") == 0;
    if (is_java)
        launch_plan_insert_argument(plan, 1, option);
    if (is_java && plan->wants_frame_pointers)
        launch_plan_insert_argument(plan, 1, FRAME_POINTER_OPTION);
    launch_plan_set(plan, is_java ? CHILD_JVM_OPTIONS_VARIABLE : "JAVA_TOOL_OPTIONS", options);
    return NULL;
}

const struct runtime_type jvm_runtime = {.name = "java", .prepare = prepare};
