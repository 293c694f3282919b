#include "collect/dtrace_system.h"

#include "collect/process.h"

struct dtrace_system dtrace_system_describe(void)
{
    /* The kernel's times take no notice of our time namespace. */
    return (struct dtrace_system){"install DTrace for Linux (oracle/dtrace-utils), or use --sampler perf",
                                  "timestamp",
                                  1,
                                  1,
                                  true,
                                  process_clock_offset(0)};
}

bool dtrace_system_restricts(pid_t pid)
{
    return false;
}
