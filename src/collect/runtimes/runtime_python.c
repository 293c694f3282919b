#include "base/text.h"
#include "collect/program/command_kind.h"
#include "collect/program/notices.h"
#include "collect/runtimes/runtime.h"

#define VARIABLE "PYTHON_PERF_JIT_SUPPORT"
#define ON "01"

enum { FIRST_MINOR_VERSION = 13 };

/* Older ones ignore the variable, so a jitdump in one of them is somebody else's. */
static bool is_recent_python(const char *name)
{
    name += text_starts_with(name, "lib") ? strlen("lib") : 0;
    return text_starts_with(name, "python3.") && strtol(name + strlen("python3."), NULL, 10) >= FIRST_MINOR_VERSION;
}

static const struct jit_switch python_switch = {
    .mark = VARIABLE "=" ON,
    .files = JIT_FILE_DUMP,
    .dump_requests = (const char *const[]){VARIABLE "=", "X perf_jit", "Xperf_jit", NULL},
    .map_requests = (const char *const[]){"PYTHONPERFSUPPORT=", "X perf ", "Xperf ", NULL},
    .is_runtime_file = is_recent_python,
    .wrote_dump = jit_switch_dump_is_in_tmp,
    .side_effect_message = "Python ran each call through a trampoline that names it. That makes calls slower, and ends "
                           "recursion at about 5,000 levels. To profile the interpreter as it normally runs, leave out "
                           "-g and --runtime python, or use --no-agent.",
};

static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    /* It writes one kind of file or the other, and ours would win over the user's. */
    if (jit_switch_requests_of(&python_switch, plan, false))
        return NULL;
    /* With trampolines, Python recurses on the C stack, and fails long before a raised limit. */
    AUTO_FREE char *program = command_text(plan->arguments.items, true);
    if (strstr(program, "setrecursionlimit"))
        notices_leave(workspace->inbox_fd, NOTICE_PYTHON_RECURSES);
    else if (jit_switch_may_dump_in_tmp(workspace))
        launch_plan_set(plan, VARIABLE, ON);
    return NULL;
}

const struct runtime_type python_runtime = {
    .name = "python",
    .prepare = prepare,
    .jit_switch = &python_switch,
    .commands = {"python", "python3", "python3.*"},
    .is_only_for_stacks = true,
};
