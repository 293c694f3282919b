#include "collect/setup/platform_checks.h"

void platform_checks_run(struct check_list *checks)
{
    check_list_add_lacking(checks, "perf-sampler", "only Linux has perf events; DTrace is the default here", NULL);
    check_list_add_lacking(checks, "timer-sampler", "FreeBSD has no timers on a thread's CPU time", NULL);
    check_list_add_lacking(checks, "hardware-counters", "hotasm does not use hwpmc", "pmcstat -P cycles ...");
}

const char *platform_install_command(struct check_list *checks, struct package package)
{
    return arena_format(&checks->arena, "sudo pkg install %s", package.freebsd);
}
