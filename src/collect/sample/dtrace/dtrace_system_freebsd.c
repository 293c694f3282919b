#include "collect/sample/dtrace/dtrace_system.h"

/* Its timestamp counts from the processor's own counter, which is not what CLOCK_MONOTONIC starts from. */
struct dtrace_system dtrace_system_describe(void)
{
    return (struct dtrace_system){.how_to_get = "load its modules with \"sudo kldload dtraceall\"",
                                  .clock = "timestamp",
                                  .numerator = 1,
                                  .denominator = 1,
                                  .is_our_clock = false};
}

bool dtrace_system_restricts(pid_t pid)
{
    return false;
}
