#include "base/file.h"
#include "base/text.h"
#include "collect/program/command_kind.h"
#include "collect/runtimes/runtime.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROBE_TIMEOUT_MS = 10000 };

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
    int ends[2];
    if (file_pipe(ends, 0))
        return false;
    AUTO_CLOSE int reply_fd = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    const char *const arguments[] = {erl, "+JPperf", "dump", "+V", NULL};
    pid_t pid;
    int failure = posix_spawn(&pid, erl, &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure)
        return false;
    char reply[4096] = "";
    size_t size = 0;
    ssize_t got = 1;
    while (got > 0 && size + 1 < sizeof reply &&
           poll(&(struct pollfd){.fd = reply_fd, .events = POLLIN}, 1, PROBE_TIMEOUT_MS) > 0) {
        got = read(reply_fd, reply + size, sizeof reply - 1 - size);
        size += (size_t)MAX(got, 0);
    }
    if (waitpid(pid, NULL, WNOHANG) == 0) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    return strstr(reply, "emulator version");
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
