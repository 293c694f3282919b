#include "collect/runtimes/runtimes.h"

#include "base/text.h"
#include "collect/program/command_kind.h"

static const struct runtime {
    const char *name;
    struct error *(*prepare)(const struct workspace *, struct launch_plan *);
    /* NULL for an agent, which costs nothing where its runtime does not start, and so is offered to every command. */
    const struct jit_switch *jit_switch;
    const char *commands[8]; /* Globs for the programs that start it. */
} runtimes[] = {
    {"java", jvm_prepare},
    {"mono", mono_prepare},
    {"node", node_prepare, &node_switch, {"node", "nodejs", "node??", "node-??", "npm", "npx"}},
    {"dotnet", dotnet_prepare, &dotnet_switch, {"dotnet"}},
    {"erlang", erlang_prepare, &erlang_switch, {"erl", "escript", "elixir", "iex", "mix"}},
    {"python", python_prepare, &python_switch, {"python", "python3", "python3.*"}},
};

void runtimes_add_names(struct buffer *names)
{
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        buffer_printf(names, "%s%s", i ? "|" : "", runtimes[i].name);
}

static bool is_started_by(const struct runtime *runtime, const struct command_kind *kind)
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
    for (const struct runtime *runtime = runtimes; runtime < runtimes + COUNT_OF(runtimes); runtime++) {
        bool is_wanted = !runtime->jit_switch || text_equal(named, runtime->name) || is_started_by(runtime, &kind);
        if (runtime->prepare && is_wanted)
            TRY(runtime->prepare(workspace, plan));
    }
    return NULL;
}

const struct jit_switch *runtimes_next_switch(size_t *position)
{
    while (*position < COUNT_OF(runtimes))
        if (runtimes[(*position)++].jit_switch)
            return runtimes[*position - 1].jit_switch;
    return NULL;
}
