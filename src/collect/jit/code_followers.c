#include "collect/jit/code_followers.h"

#include "collect/jit/jit_files.h"
#include "collect/jit/spools.h"
#include "collect/program/notices.h"

struct code_followers {
    struct spools spools;
    struct followed_jvms jvms;
    struct jit_files *files;
};

struct code_followers *code_followers_new(const struct workspace *workspace, const struct launch_plan *plan,
                                          struct writer *writer, struct capture *capture)
{
    struct code_followers *followers = memory_zeroed(1, sizeof *followers);
    followers->spools = (struct spools){
        .inbox_fd = workspace->inbox_fd, .writer = writer, .capture = capture, .jvms = &followers->jvms};
    followed_jvms_open(&followers->jvms, workspace->inbox_fd, writer);
    followers->files = jit_files_new(plan, workspace->inbox_fd, writer, capture);
    if (workspace->warning)
        writer_add_diagnostic(writer, DIAGNOSTIC_TEMPORARY_FOLDER, "%s", workspace->warning);
    return followers;
}

void code_followers_read(struct code_followers *followers)
{
    spools_read(&followers->spools);
}

bool code_followers_describe(void *followers, uint32_t pid, uint64_t until)
{
    return spools_deliver(&((struct code_followers *)followers)->spools, pid, until);
}

void code_followers_drain_agents(struct code_followers *followers, uint64_t horizon)
{
    spools_drain(&followers->spools, horizon);
}

void code_followers_drain_files(struct code_followers *followers, uint64_t horizon)
{
    jit_files_drain(followers->files, horizon);
    followed_jvms_drain(&followers->jvms, horizon);
}

/* A runtime writes its files before it runs the code, or from a buffer that no wait would flush. */
bool code_followers_are_live(const struct code_followers *followers)
{
    return followers->spools.open.count;
}

void code_followers_finish(struct code_followers *followers)
{
    spools_close(&followers->spools);
    jit_files_finish(followers->files);
    followed_jvms_finish(&followers->jvms);
    notices_report(followers->spools.inbox_fd, followers->spools.writer);
}

void code_followers_free(struct code_followers *followers)
{
    if (!followers)
        return;
    spools_close(&followers->spools);
    followed_jvms_close(&followers->jvms);
    jit_files_free(followers->files);
    free(followers);
}
