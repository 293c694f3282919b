#include "base/file.h"
#include "base/text.h"
#include "collect/program/command_kind.h"
#include "collect/runtimes/jvm_loading.h"
#include "collect/runtimes/runtime.h"
#include "formats/spool_layout.h"

/* The last of two such options would win, so one of the user's must not meet ours. */
static bool may_have_own_log(const struct launch_plan *plan)
{
    AUTO_FREE char *text = command_text(plan->arguments.items, true);
    return strstr(text, "LogCompilation") || strstr(text, "LogVMOutput") || strstr(text, "LogFile");
}

static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    const char *agent_option = NULL;
    TRY(jvm_plan_loading(workspace, plan, &agent_option));
    if (!agent_option)
        return NULL;
    const char *const added[] = {agent_option, "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation",
                                 arena_format(&plan->arena, "-XX:LogFile=%s/%s", workspace->inbox, JIT_LOG_PATTERN)};
    size_t count = plan->wants_jit_log && !may_have_own_log(plan) ? COUNT_OF(added) : 1;
    const char *users_own = getenv("JAVA_TOOL_OPTIONS"), *options = users_own;
    /* A JVM prints a line when it finds JAVA_TOOL_OPTIONS, so avoid that where we can. */
    bool takes_arguments = !users_own && text_equal(path_base(plan->arguments.items[0]), "java");
    for (size_t i = 0; i < count; i++) {
        options = launch_plan_join(plan, options, ' ', added[i]);
        if (takes_arguments)
            launch_plan_insert_argument(plan, 1 + i, added[i]);
    }
    launch_plan_set(plan, takes_arguments ? CHILD_JVM_OPTIONS_VARIABLE : "JAVA_TOOL_OPTIONS", options);
    return NULL;
}

const struct runtime_type jvm_runtime = {.name = "java", .prepare = prepare};
