#include "collect/setup/checkup.h"

void checkup_system(struct checkup *checkup)
{
    checkup_lacking(checkup, "perf-sampler", "only Linux has perf events; the timer sampler is the default here", NULL);
    checkup_file(checkup, "timer-sampler", "lib/hotasm", "libhotasm-timer" HOTASM_LIBRARY_SUFFIX, "./dev build");
    checkup_lacking(checkup, "hardware-counters", "only Instruments can use them, and hotasm imports its exports",
                    "xcrun xctrace record --template 'CPU Counters' ...");
    checkup_lacking(checkup, "kernel-samples", "they need DTrace, and their names need it free of SIP",
                    "hotasm run --sampler dtrace ...");
}

const char *checkup_how_to_install(struct checkup *checkup, struct package package)
{
    return arena_format(checkup->arena, "brew install %s", package.homebrew);
}
