#include "collect/sample/dtrace/dtrace_system.h"

#include <mach/mach_time.h>

/* These are from xnu's sys/codesign.h and sys/csr.h, which the SDK leaves out. */
enum { CS_OPS_STATUS = 0, CS_RESTRICT = 0x800, CSR_ALLOW_UNRESTRICTED_DTRACE = 0x20 };
int csops(pid_t pid, unsigned operation, void *result, size_t size);
int csr_check(uint32_t permission);

struct dtrace_system dtrace_system_describe(void)
{
    mach_timebase_info_data_t tick = {.numer = 1, .denom = 1};
    mach_timebase_info(&tick);
    return (struct dtrace_system){
        .how_to_get = "put /usr/sbin on PATH, or use --sampler timer",
        .clock = "machtimestamp",
        .numerator = tick.numer,
        .denominator = tick.denom,
        .is_our_clock = true,
    };
}

bool dtrace_system_restricts(pid_t pid)
{
    uint32_t flags = 0;
    return csr_check(CSR_ALLOW_UNRESTRICTED_DTRACE) != 0 && csops(pid, CS_OPS_STATUS, &flags, sizeof flags) == 0 &&
           flags & CS_RESTRICT;
}
