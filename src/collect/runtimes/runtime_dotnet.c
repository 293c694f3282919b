#include "base/text.h"
#include "collect/runtimes/runtime.h"

#define VARIABLE "DOTNET_PerfMapEnabled"
#define FOLDER_VARIABLE "DOTNET_PerfMapJitDumpPath"
#define JITDUMP_ONLY "02"

/* A single-file app has no libcoreclr, but keeps its code in the same place. */
static bool is_dotnet(const char *name)
{
    return text_equal(name, "libcoreclr" HOTASM_LIBRARY_SUFFIX) || text_starts_with(name, "memfd:doublemapper");
}

static bool wrote_dump(const char *folder, bool is_from_v8)
{
    const char *chosen = getenv(FOLDER_VARIABLE);
    AUTO_FREE char *real = chosen ? realpath(chosen, NULL) : NULL;
    return text_equal(folder, real) || jit_switch_dump_is_in_tmp(folder, is_from_v8);
}

/* Before .NET 8, any value of the switch also writes a list of assemblies, and with it a perf map. */
static void delete_older_files(struct process_view *view, const char *folder)
{
    AUTO_FREE char *list = string_format("%s/perfinfo-%u.map", folder, view->own_pid);
    AUTO_FREE char *map = string_format("%s/perf-%u.map", folder, view->own_pid);
    if (process_view_delete(view, list))
        process_view_delete(view, map);
}

static const struct jit_switch dotnet_switch = {
    .mark = VARIABLE "=" JITDUMP_ONLY,
    .files = JIT_FILE_DUMP,
    .dump_requests = (const char *const[]){VARIABLE "=", "COMPlus_PerfMapEnabled=", NULL},
    .is_runtime_file = is_dotnet,
    .wrote_dump = wrote_dump,
    .dump_folder_variable = FOLDER_VARIABLE,
    .delete_by_products = delete_older_files,
};

static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    if (jit_switch_requests_of(&dotnet_switch, plan, false) || !jit_switch_may_dump_in_tmp(workspace))
        return NULL;
    launch_plan_set(plan, VARIABLE, JITDUMP_ONLY);
    /* .NET 10 otherwise tries to dump whole blocks of stubs, fails on their unmapped pages, and stops writing. */
    if (!getenv("DOTNET_PerfMapStubGranularity"))
        launch_plan_set(plan, "DOTNET_PerfMapStubGranularity", "2");
    return NULL;
}

const struct runtime_type dotnet_runtime = {
    .name = "dotnet",
    .prepare = prepare,
    .jit_switch = &dotnet_switch,
    .commands = {"dotnet"},
};
