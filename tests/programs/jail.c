/*
 * A sandbox launcher, whose seccomp filter allows little more than a small program needs. Usage: jail WAY PROGRAM...
 * MORE_CALLS may name further system calls.
 */
#define _GNU_SOURCE
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MORE_CALLS
#define MORE_CALLS
#endif

static const unsigned allowed[] = {
#ifdef __x86_64__
    SYS_access, SYS_arch_prctl,
#else
    SYS_faccessat,
#endif
    SYS_execve, SYS_brk,        SYS_mmap,      SYS_munmap,     SYS_mprotect, SYS_openat,          SYS_newfstatat,
    SYS_fstat,  SYS_read,       SYS_pread64,   SYS_write,      SYS_close,    SYS_set_tid_address, SYS_set_robust_list,
    SYS_rseq,   SYS_prlimit64,  SYS_getrandom, SYS_exit_group, SYS_futex,    SYS_fadvise64,       SYS_ioctl,
    MORE_CALLS};

enum { COUNT = sizeof allowed / sizeof *allowed };

int main(int count, char **words)
{
    struct sock_filter steps[COUNT + 3] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    for (unsigned i = 0; i < COUNT; i++)
        steps[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, allowed[i], COUNT - i, 0);
    steps[COUNT + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    steps[COUNT + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    struct sock_fprog filter = {.len = COUNT + 3, .filter = steps};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (strcmp(words[1], "prctl") == 0 ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)
                                       : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter))
        return 90;
    execvp(words[2], words + 2);
    return 91;
}
