#include "base/file.h"
#include "base/text.h"
#include "collect/program/command_kind.h"
#include "collect/runtimes/runtime.h"
#include "collect/runtimes/runtime_probe.h"

static bool is_beam(const char *name)
{
    return text_starts_with(name, "beam.");
}

static const struct jit_switch erlang_switch = {
    .mark = "+JPperf dump",
    .companion = "-JPperf dump",
    .files = JIT_FILE_DUMP,
    .dump_requests = (const char *const[]){"JPperf", NULL},
    .is_runtime_file = is_beam,
    .wrote_dump = jit_switch_dump_is_in_tmp,
};

/* Finds the erl beside the command, else the one on PATH, which is what Elixir's scripts run. */
static char *find_erl(const char *command)
{
    AUTO_FREE char *found = command_find(command);
    AUTO_FREE char *folder = found ? path_folder(found) : NULL;
    AUTO_FREE char *beside = folder ? string_format("%s/erl", folder) : NULL;
    char *erl = beside ? command_find(beside) : NULL;
    return erl ? erl : command_find("erl");
}

/* An Erlang without a JIT refuses to start with the flag. With +V, one that takes it prints its version and exits. */
static bool takes_the_flag(const char *erl)
{
    return runtime_probe_answers(TEXT_LIST(erl, "+JPperf", "dump", "+V"), "*emulator version*");
}

static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    /* The user's own flag may be spelt just as ours; and the flavor without a JIT refuses it. */
    AUTO_FREE char *users_own = command_text(plan->arguments.items, true);
    if (strstr(users_own, "JPperf") || strstr(users_own, "emu_flavor emu"))
        return NULL;
    /* A release brings its own runtime and has no erl to ask; then --runtime was the user's word for it. */
    AUTO_FREE char *erl = find_erl(plan->arguments.items[0]);
    if ((!erl || takes_the_flag(erl)) && jit_switch_may_dump_in_tmp(workspace))
        jit_switch_prepend(plan, "ERL_FLAGS", erlang_switch.mark);
    return NULL;
}

const struct runtime_type erlang_runtime = {
    .name = "erlang",
    .prepare = prepare,
    .jit_switch = &erlang_switch,
    .commands = {"erl", "escript", "elixir", "iex", "mix"},
};
