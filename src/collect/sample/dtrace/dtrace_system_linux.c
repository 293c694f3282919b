#include "collect/sample/dtrace/dtrace_system.h"

#include "collect/os/host.h"
#include "collect/os/process.h"

#define OUTERMOST_PID_NAMESPACE 0xeffffffc

struct dtrace_system dtrace_system_describe(void)
{
    uint64_t namespace = host_pid_namespace();
    return (struct dtrace_system){
        .how_to_get = "install DTrace for Linux (oracle/dtrace-utils), or use --sampler perf",
        .clock = "timestamp",
        .numerator = 1,
        .denominator = 1,
        .is_our_clock = true,
        .offset = process_clock_offset(0), /* The kernel's times take no notice of our time namespace. */
        .stack_options = "#pragma D option scratchsize=1024\n",
        .obstacle = namespace && namespace != OUTERMOST_PID_NAMESPACE
                        ? "it does not work inside a PID namespace, so run hotasm outside the container, with -p"
                        : NULL,
    };
}

bool dtrace_system_restricts(pid_t pid)
{
    return false;
}
