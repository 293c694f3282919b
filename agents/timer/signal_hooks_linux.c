/* The hooks by which the preloaded agent hears of what would make its signal or its system calls harmful. */
#include "preload/symbols.h"
#include "timer/kernel.h"
#include "timer/preload.h"
#include "timer/sampling.h"
#include "timer/seccomp_filter.h"
#include "timer/signal_stack.h"

#include <errno.h>
#include <linux/ptrace.h>
#include <sched.h>
#include <sys/resource.h>

AGENT_HOOK library_syscall hook_syscall __asm__("syscall");
AGENT_HOOK library_call hook_prctl __asm__("prctl"), hook_ptrace __asm__("ptrace");

static uint64_t *first_word(sigset_t *set)
{
    return (uint64_t *)(void *)set;
}

/*
 * A handler on the program's alternate stack may need all of that stack, so no sample is taken inside it. One with
 * SA_NODEFER is let be: it may leave by longjmp, which would keep our signal blocked.
 */
static bool excludes_samples(const struct sigaction *action)
{
    return (action->sa_flags & (SA_ONSTACK | SA_NODEFER)) == SA_ONSTACK;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */

AGENT_HOOK int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction changed;
    if (action && excludes_samples(action)) {
        changed = *action;
        *first_word(&changed.sa_mask) |= SAMPLING_SIGNAL_BIT;
        action = &changed;
    }
    int result = NEXT(sigaction)(number, action, old);
    if (result == 0 && old && excludes_samples(old))
        *first_word(&old->sa_mask) &= ~SAMPLING_SIGNAL_BIT;
    return result;
}

/* A handler that will not return unblocks its own signal, as .NET's does before it throws an exception. */
AGENT_HOOK int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    if (how == SIG_UNBLOCK && set)
        preload_unblock_signal();
    return NEXT(sigprocmask)(how, set, old);
}

/* Before glibc 2.32, a program without the library for threads has no such function, but may look for it. */
AGENT_HOOK int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    if (how == SIG_UNBLOCK && set)
        preload_unblock_signal();
    return NEXT(pthread_sigmask) ? NEXT(pthread_sigmask)(how, set, old) : ENOSYS;
}

/* `call` is the function that the program called. No sample may be taken before the new stack has been judged. */
__attribute__((noinline)) static long change_stack(long (*call)(const stack_t *, stack_t *), const stack_t *stack,
                                                   stack_t *old)
{
    struct thread *thread = stack ? preload_own_thread() : NULL;
    if (thread)
        threads_stop_timer(thread);
    long result = call(stack, old);
    if (result == 0 && old)
        signal_stack_hide(old);
    if (thread)
        signal_stack_settle(thread);
    return result;
}

static long change_stack_by_library(const stack_t *stack, stack_t *old)
{
    return NEXT(sigaltstack)(stack, old);
}

AGENT_HOOK int sigaltstack(const stack_t *stack, stack_t *old)
{
    return (int)change_stack(change_stack_by_library, stack, old);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static long change_stack_by_number(const stack_t *stack, stack_t *old)
{
    return NEXT_SYSCALL(SYS_sigaltstack, (long)stack, (long)old, 0, 0, 0, 0);
}

static void before_seccomp(long number, long a, long b, long c)
{
    if (!seccomp_filter_would_forbid_agent(number, a, b, c))
        return;
    preload_start();
    preload_withdraw(TIMER_SECCOMP);
}

/* The tracer would see each of our signals as a stop. */
static void before_ptrace(long request)
{
    if ((int)request == PTRACE_TRACEME)
        preload_withdraw(TIMER_TRACED);
}

static void after_limit_change(long resource)
{
    if ((int)resource == RLIMIT_SIGPENDING && preload_own_thread() && !threads_fit_signal_limit())
        sampling_stop(TIMER_SIGNAL_LIMIT);
}

/* The set is read only after the kernel has, since libraries pass bad addresses to learn if they are readable. */
__attribute__((noinline)) static long change_mask(long how, long set, long old, long size)
{
    long result = NEXT_SYSCALL(SYS_rt_sigprocmask, how, set, old, size, 0, 0);
    if (result == 0 && set && preload_own_thread() && kernel_mask_signals(SIG_BLOCK, 0) & SAMPLING_SIGNAL_BIT &&
        threads_stop_timer(preload_own_thread())) {
        /* A signal of ours may be pending already. */
        kernel_mask_signals(SIG_SETMASK, kernel_mask_signals(SIG_UNBLOCK, SAMPLING_SIGNAL_BIT));
        sampling_stop(TIMER_SIGNAL_TAKEN);
    }
    return result;
}

__attribute__((noinline)) static long change_limit(long number, long a, long b, long c, long d)
{
    long result = NEXT_SYSCALL(number, a, b, c, d, 0, 0);
    after_limit_change(number == SYS_setrlimit ? a : b);
    return result;
}

/* This must end in a jump, since the call may be one that returns twice, or on another stack. */
long hook_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_sigaltstack)
        return change_stack(change_stack_by_number, (const stack_t *)a, (stack_t *)b);
    if (number == SYS_rt_sigprocmask)
        return change_mask(a, b, c, d);
    if (number == SYS_setrlimit || number == SYS_prlimit64)
        return change_limit(number, a, b, c, d);
    if (number == SYS_rt_sigaction && (int)a == SAMPLING_SIGNAL && !preload_has_withdrawn())
        sampling_give_up_signal();
    else if (number == SYS_seccomp || number == SYS_prctl)
        before_seccomp(number, a, b, c);
    else if (number == SYS_ptrace)
        before_ptrace(a);
    else if ((number == SYS_clone || number == SYS_unshare) && a & CLONE_NEWNS)
        preload_expect_other_mounts();
    BY_JUMP return NEXT_SYSCALL(number, a, b, c, d, e, f);
}

long hook_prctl(long a, long b, long c, long d, long e)
{
    before_seccomp(SYS_prctl, a, b, c);
    return ((library_call *)NEXT_NAMED("prctl"))(a, b, c, d, e);
}

long hook_ptrace(long a, long b, long c, long d, long e)
{
    before_ptrace(a);
    return ((library_call *)NEXT_NAMED("ptrace"))(a, b, c, d, e);
}

/* `resource` is the argument that names the limit. musl has no functions of the names that end in 64. */
#define LIMIT_HOOK(function, other_name, resource)                                                                     \
    AGENT_HOOK library_call hook_##function __asm__(#function);                                                        \
    long hook_##function(long a, long b, long c, long d, long e)                                                       \
    {                                                                                                                  \
        library_call *next = NEXT_NAMED(#function);                                                                    \
        long result = (next ? next : (library_call *)NEXT_NAMED(#other_name))(a, b, c, d, e);                          \
        after_limit_change(resource);                                                                                  \
        return result;                                                                                                 \
    }

LIMIT_HOOK(setrlimit, setrlimit64, a)
LIMIT_HOOK(setrlimit64, setrlimit, a)
LIMIT_HOOK(prlimit, prlimit64, b)
LIMIT_HOOK(prlimit64, prlimit, b)
