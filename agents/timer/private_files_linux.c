#include "timer/private_files.h"

#include "timer/kernel.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>

enum {
    EXIT_WAITS = 100,
    EXIT_WAIT_NANOSECONDS = 20000,
    RANGE_UNSHARE = 2, /* This is CLOSE_RANGE_UNSHARE, which older headers lack. */
    HELPER_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_VFORK,
};

struct job {
    void (*work)(void *);
    void *argument;
};

/* A copy of the table, as fork makes, would keep the program's files open after it had closed them. */
void private_files_detach(void)
{
    KERNEL(close_range, 0, ~0U, RANGE_UNSHARE);
}

static void help(struct job *job)
{
    private_files_detach();
    job->work(job->argument);
    KERNEL(exit, 0);
}

/* The caller sleeps until the helper thread has ended, so the helper can run on the free part of the caller's stack. */
static bool run_in_helper(struct job *job)
{
#ifdef __aarch64__
    register long result __asm__("x0") = HELPER_FLAGS, stack __asm__("x1") = 0, number __asm__("x8") = SYS_clone;
    __asm__ volatile("svc 0; cbnz x0, 1f; mov x0, %[job]; blr %[help]; 1:"
                     : "+&r"(result)
                     : "r"(stack), "r"(number), [job] "r"(job), [help] "r"(help)
                     : "memory");
#else
    long result = SYS_clone;
    __asm__ volatile("syscall; test %%rax, %%rax; jnz 1f;"
                     "sub $128, %%rsp; and $-16, %%rsp; mov %[job], %%rdi; call *%[help]; 1:"
                     : "+&a"(result)
                     : "D"((long)HELPER_FLAGS), "S"(0L), [job] "d"(job), [help] "b"(help)
                     : "rcx", "r11", "cc", "memory");
#endif
    long helper = result;
    /* We are woken just before the helper is gone, and unshare and setns fail for as long as it is there. */
    for (int i = 0; helper > 0 && i < EXIT_WAITS && KERNEL(tgkill, KERNEL(getpid), helper, 0) == 0; i++)
        kernel_sleep(EXIT_WAIT_NANOSECONDS);
    return helper > 0;
}

/* The folder has two links of its own, and one for each thread. */
__attribute__((noinline)) static bool has_other_threads(void)
{
    struct stat status = {0};
    return KERNEL(newfstatat, AT_FDCWD, "/proc/self/task", &status) != 0 || status.st_nlink != 3;
}

void private_files_run(void (*work)(void *), void *argument)
{
    uint64_t mask = kernel_mask_signals(SIG_SETMASK, UINT64_MAX);
    if (!has_other_threads() || !run_in_helper(&(struct job){.work = work, .argument = argument}))
        work(argument);
    kernel_mask_signals(SIG_SETMASK, mask);
}
