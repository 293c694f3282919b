#include "preload/seccomp.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>

#ifdef __aarch64__
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE AUDIT_ARCH_X86_64
#endif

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

bool seccomp_would_forbid(long number, long a, long b, long c, const uint32_t *calls, size_t count)
{
    bool by_prctl = number == SYS_prctl && (int)a == PR_SET_SECCOMP, by_seccomp = number == SYS_seccomp;
    if ((by_prctl && (int)b == SECCOMP_MODE_STRICT) || (by_seccomp && (int)a == SECCOMP_SET_MODE_STRICT && !(int)b))
        return true;
    bool has_filter = (by_prctl && (int)b == SECCOMP_MODE_FILTER) || (by_seccomp && (int)a == SECCOMP_SET_MODE_FILTER);
    /* Programs ask whether there are filters by giving none. */
    for (size_t i = 0; has_filter && c && i < count; i++)
        if (!allows((const struct sock_fprog *)c, calls[i]))
            return true;
    return false;
}
