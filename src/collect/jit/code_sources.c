#include "collect/jit/code_sources.h"

#include "collect/jit/jit_files.h"
#include "collect/jit/spools.h"

struct code_sources {
    struct spools spools;
    struct jit_files *files;
};

struct code_sources *code_sources_new(const struct workspace *workspace, const struct launch_plan *plan,
                                      struct writer *writer, struct capture *capture)
{
    struct code_sources *sources = memory_zeroed(1, sizeof *sources);
    sources->spools = (struct spools){.inbox_fd = workspace->inbox_fd, .writer = writer, .capture = capture};
    sources->files = jit_files_new(plan, writer, capture);
    return sources;
}

void code_sources_drain(struct code_sources *sources, uint64_t horizon)
{
    spools_drain(&sources->spools, horizon);
    jit_files_drain(sources->files, horizon);
}

/* A runtime writes its files before it runs the code, or from a buffer that no wait would flush. */
bool code_sources_are_live(const struct code_sources *sources)
{
    return sources->spools.open.count;
}

void code_sources_finish(struct code_sources *sources)
{
    spools_close(&sources->spools);
    jit_files_finish(sources->files);
}

void code_sources_free(struct code_sources *sources)
{
    if (!sources)
        return;
    spools_close(&sources->spools);
    jit_files_free(sources->files);
    free(sources);
}
