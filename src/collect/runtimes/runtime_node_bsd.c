#include "base/file.h"
#include "base/text.h"
#include "collect/program/command_kind.h"
#include "collect/program/notices.h"
#include "collect/runtimes/runtime.h"
#include "collect/runtimes/runtime_probe.h"

#define MAP_OPTION "--perf_basic_prof"
#define FRAMES_OPTION "--interpreted_frames_native_stack"

static bool is_node(const char *name)
{
    return text_starts_with(name, "libnode.") || text_equal(name, "node") || text_equal(name, "nodejs");
}

static const struct jit_switch node_switch = {
    .mark = MAP_OPTION " " FRAMES_OPTION,
    .files = JIT_FILE_MAP,
    .map_requests = (const char *const[]){"--perf-basic-prof", "--perf_basic_prof", NULL},
    .is_runtime_file = is_node,
};

/* Any of V8's perf options starts a log in the working folder, and only arguments can send that elsewhere. */
static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    if (!is_node(path_base(plan->arguments.items[0]))) {
        notices_leave(workspace->inbox_fd, NOTICE_NODE_IS_WRAPPED);
        return NULL;
    }
    /* Older releases of V8 have the option only on Linux, and Node does not start with one that it lacks. */
    AUTO_FREE char *node = command_find(plan->arguments.items[0]);
    if (node && !runtime_probe_answers(TEXT_LIST(node, MAP_OPTION, FRAMES_OPTION, "--version"), "v*.*")) {
        notices_leave(workspace->inbox_fd, NOTICE_NODE_LACKS_PERF_MAP);
        return NULL;
    }
    AUTO_FREE char *users_own = command_text(plan->arguments.items, false);
    if (!strstr(users_own, " --logfile") && !strstr(users_own, " --prof ")) {
        launch_plan_insert_argument(plan, 1, "--no-logfile-per-isolate");
        launch_plan_insert_argument(plan, 1, "--logfile=+"); /* "+" is a file without a name; V8 refuses /dev/null. */
    }
    launch_plan_insert_argument(plan, 1, FRAMES_OPTION);
    launch_plan_insert_argument(plan, 1, MAP_OPTION);
    return NULL;
}

const struct runtime_type node_runtime = {
    .name = "node",
    .prepare = prepare,
    .jit_switch = &node_switch,
    .commands = {"node", "nodejs", "node??", "node-??", "npm", "npx"},
};
