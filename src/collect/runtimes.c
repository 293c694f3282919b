#include "collect/runtimes.h"

static struct error *(*const preparers[])(const struct workspace *, struct launch_plan *) = {jvm_prepare, mono_prepare};

struct error *runtimes_prepare(const struct workspace *workspace, const char *named, struct launch_plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(preparers); i++)
        TRY(preparers[i](workspace, plan));
    return NULL;
}
