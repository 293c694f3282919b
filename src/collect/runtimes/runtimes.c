#include "collect/runtimes/runtimes.h"

#include "base/text.h"
#include "collect/program/command_kind.h"
#include "collect/runtimes/hook.h"
#include "collect/runtimes/runtime.h"

extern const struct runtime_type jvm_runtime, mono_runtime, node_runtime, dotnet_runtime, erlang_runtime,
    python_runtime;

static const struct runtime_type *const runtimes[] = {&jvm_runtime,    &mono_runtime,   &node_runtime,
                                                      &dotnet_runtime, &erlang_runtime, &python_runtime};

void runtimes_add_names(struct buffer *names)
{
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        buffer_printf(names, "%s%s", i ? "|" : "", runtimes[i]->name);
}

static bool is_started_by(const struct runtime_type *runtime, const struct command_kind *kind)
{
    for (size_t i = 0; i < COUNT_OF(runtime->commands) && runtime->commands[i]; i++)
        vector_each (name, &kind->names)
            if (text_matches(runtime->commands[i], *name))
                return true;
    return false;
}

struct error *runtimes_prepare(const struct workspace *workspace, const char *named, struct launch_plan *plan)
{
    AUTO(command_kind_free) struct command_kind kind = command_kind_of(plan->arguments.items);
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        const struct runtime_type *runtime = runtimes[i];
        bool is_of_use = is_started_by(runtime, &kind) && (plan->wants_stacks || !runtime->is_only_for_stacks);
        bool is_for_all = !runtime->commands[0] && !(runtime->is_served_by_hook && hook_exists());
        if (is_for_all || text_equal(named, runtime->name) || is_of_use)
            TRY(runtime->prepare(workspace, plan));
    }
    return NULL;
}

const struct jit_switch *runtimes_next_switch(size_t *position)
{
    while (*position < COUNT_OF(runtimes))
        if (runtimes[(*position)++]->jit_switch)
            return runtimes[*position - 1]->jit_switch;
    return NULL;
}
