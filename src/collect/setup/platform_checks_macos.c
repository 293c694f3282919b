#include "collect/setup/platform_checks.h"

void platform_checks_run(struct check_list *checks)
{
    check_list_add_lacking(checks, "perf-sampler", "only Linux has perf events; the timer sampler is the default here",
                           NULL);
    check_list_add_file(checks, "timer-sampler", "lib/hotasm", "libhotasm-timer" HOTASM_LIBRARY_SUFFIX);
    check_list_add_lacking(checks, "hardware-counters", "only Instruments can use them, and hotasm imports its exports",
                           "xcrun xctrace record --template 'CPU Counters' ...");
    check_list_add_lacking(checks, "kernel-samples", "they need DTrace, and their names need it free of SIP",
                           "hotasm run --sampler dtrace ...");
}

const char *platform_install_command(struct check_list *checks, struct package package)
{
    return arena_format(&checks->arena, "brew install %s", package.homebrew);
}
