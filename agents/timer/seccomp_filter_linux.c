#include "timer/seccomp_filter.h"

#include "preload/seccomp.h"
#include "timer/kernel.h"
#include "timer/ring.h"

/* A test holds this list against the sources. */
static const uint32_t agent_calls[] = {
    SYS_clock_gettime, SYS_clone,       SYS_close,     SYS_close_range,  SYS_exit,         SYS_faccessat,
    SYS_fchmod,        SYS_flock,       SYS_ftruncate, SYS_getdents64,   SYS_getegid,      SYS_geteuid,
    SYS_getgid,        SYS_getpid,      SYS_gettid,    SYS_getuid,       SYS_getxattr,     SYS_mknodat,
    SYS_mmap,          SYS_mprotect,    SYS_munmap,    SYS_nanosleep,    SYS_newfstatat,   SYS_openat,
    SYS_prctl,         SYS_pread64,     SYS_prlimit64, SYS_read,         SYS_rt_sigaction, SYS_rt_sigprocmask,
    SYS_rt_sigreturn,  SYS_sigaltstack, SYS_tgkill,    SYS_timer_create, SYS_timer_delete, SYS_timer_settime,
    SYS_unlinkat,      SYS_write,
};

bool seccomp_filter_would_forbid_agent(long number, long a, long b, long c)
{
    static const uint32_t stack_calls[] = {SYS_mincore, SYS_process_vm_readv};
    return seccomp_would_forbid(number, a, b, c, agent_calls, sizeof agent_calls / sizeof *agent_calls) ||
           (ring_wants_whole_stacks() &&
            seccomp_would_forbid(number, a, b, c, stack_calls, sizeof stack_calls / sizeof *stack_calls));
}
