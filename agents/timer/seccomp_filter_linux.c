#include "timer/seccomp_filter.h"

#include "timer/kernel.h"
#include "timer/ring.h"

#include <linux/audit.h>
#include <linux/seccomp.h>
#include <stddef.h>

#ifdef __aarch64__
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE AUDIT_ARCH_X86_64
#endif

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

/* Runs the filter. One that looks at an argument, or computes more than filters usually do, counts as refusing. */
static bool allows(const struct sock_fprog *filter, uint32_t call)
{
    uint32_t value = 0;
    for (size_t at = 0; at < filter->len; at++) {
        const struct sock_filter *step = &filter->filter[at];
        switch (step->code) {
        case BPF_LD | BPF_W | BPF_ABS:
            if (step->k != offsetof(struct seccomp_data, nr) && step->k != offsetof(struct seccomp_data, arch))
                return false;
            value = step->k == offsetof(struct seccomp_data, nr) ? call : ARCHITECTURE;
            break;
        case BPF_JMP | BPF_JA:
            at += step->k;
            break;
        case BPF_JMP | BPF_JEQ | BPF_K:
            at += value == step->k ? step->jt : step->jf;
            break;
        case BPF_JMP | BPF_JGT | BPF_K:
            at += value > step->k ? step->jt : step->jf;
            break;
        case BPF_JMP | BPF_JGE | BPF_K:
            at += value >= step->k ? step->jt : step->jf;
            break;
        case BPF_JMP | BPF_JSET | BPF_K:
            at += value & step->k ? step->jt : step->jf;
            break;
        default:
            return step->code == (BPF_RET | BPF_K) && step->k == SECCOMP_RET_ALLOW;
        }
    }
    return false;
}

bool seccomp_filter_allows_agent(const struct sock_fprog *filter)
{
    for (size_t i = 0; i < sizeof agent_calls / sizeof *agent_calls; i++)
        if (!allows(filter, agent_calls[i]))
            return false;
    return !ring_wants_whole_stacks() || allows(filter, SYS_process_vm_readv);
}
