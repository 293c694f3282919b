#include "collect/runtimes/jvm_loading.h"

#include "collect/program/command_kind.h"
#include "collect/program/notices.h"

static bool may_write_archive(const struct launch_plan *plan)
{
    static const char *const signs[] = {"ArchiveClassesAtExit",   "+AutoCreateSharedArchive", "-Xshare:dump",
                                        "+RecordDynamicDumpInfo", "AOTMode=record",           "AOTMode=create",
                                        "AOTCacheOutput",         "--generate-cds-archive"};
    AUTO_FREE char *text = command_text(plan->arguments.items, true);
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(text, signs[i]))
            return true;
    return false;
}

/* These loaders end a program whose preloaded library is missing, and macOS keeps such a library from its shells. */
struct error *jvm_plan_loading(const struct workspace *workspace, struct launch_plan *plan, const char **option)
{
    if (may_write_archive(plan)) {
        notices_leave(workspace->inbox_fd, NOTICE_JVM_WRITES_ARCHIVE);
        return NULL;
    }
    AUTO_FREE char *agent = NULL;
    TRY(workspace_offer_agent(workspace, JVM_AGENT, &agent));
    *option = arena_format(&plan->arena, "-agentpath:%s=%s", agent, workspace->inbox);
    return NULL;
}
