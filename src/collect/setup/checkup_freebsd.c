#include "collect/setup/checkup.h"

void checkup_system(struct checkup *checkup)
{
    checkup_lacking(checkup, "perf-sampler", "only Linux has perf events; DTrace is the default here", NULL);
    checkup_lacking(checkup, "timer-sampler", "FreeBSD has no timers on a thread's CPU time", NULL);
    checkup_lacking(checkup, "hardware-counters", "hotasm does not use hwpmc", "pmcstat -P cycles ...");
}

const char *checkup_how_to_install(struct checkup *checkup, struct package package)
{
    return arena_format(checkup->arena, "sudo pkg install %s", package.freebsd);
}
