/* The commands that rest on Linux's perf events. Here they say what to use instead. */
#include "cli/command.h"

static int refuse(const struct command *command, char **words)
{
    return command_fail(command, error_new("%s works only on Linux; %s", command->name, command->description));
}

const struct command stat_command = {
    .name = "stat",
    .summary = "Count events in a program (Linux only)",
    .description = "for times and faults use \"/usr/bin/time -l\", and for hardware counters pmcstat on FreeBSD, or "
                   "\"xctrace record --template 'CPU Counters'\" and \"hotasm import\" on macOS",
    .runs_program = true,
    .main = refuse,
};

const struct command trace_command = {
    .name = "trace",
    .summary = "Show a program's USDT probes as they fire (Linux only)",
    .description = "here the same probes are DTrace's: sudo dtrace -n 'PROVIDER$target:::NAME' -p PID",
    .runs_program = true,
    .main = refuse,
};
