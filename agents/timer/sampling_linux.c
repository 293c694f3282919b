#include "timer/sampling.h"

#include "timer/kernel.h"
#include "timer/mappings.h"
#include "timer/ring.h"
#include "timer/stack_copy.h"
#include "timer/thread_copy.h"
#include "timer/threads.h"

#include <stdatomic.h>
#include <sys/prctl.h>
#include <ucontext.h>

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* This is struct sigaction as the kernel has it. */
struct action {
    signal_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static _Atomic enum sampling_mode current_mode;
static atomic_int running_handlers;
static uint64_t own_interval;
static long own_pid;
static struct action library_action; /* This is what the signal would have without us. */

#ifdef __aarch64__
#define PROGRAM_COUNTER(context) (context)->uc_mcontext.pc
#define RESTORER_FLAG 0
#define RESTORER NULL
#else
#define PROGRAM_COUNTER(context) (uint64_t)(context)->uc_mcontext.gregs[REG_RIP]
#define RESTORER_FLAG 0x04000000
#define RESTORER return_from_signal
/* Unwinders know a signal's frame by exactly these instructions, and look up the byte before them. */
__attribute__((visibility("hidden"))) void return_from_signal(void);
__asm__(".pushsection .text; nop; return_from_signal: movq $15, %rax; syscall; .popsection");
#endif

__attribute__((noinline)) static void take_sample(const siginfo_t *info, const ucontext_t *context)
{
    /* The kernel looks at CPU timers once a tick, so one signal stands for all the periods that have passed. */
    struct timer_slot slot = {
        .time = kernel_clock(),
        .type = TIMER_SAMPLE,
        .tid = (uint32_t)KERNEL(gettid),
        .sample = {.address = PROGRAM_COUNTER(context), .period = own_interval * (1 + (uint64_t)info->si_overrun)}};
    if (ring_is_ready(slot.time)) {
        KERNEL(prctl, PR_GET_NAME, slot.sample.thread_name);
        /* Callers lie in files that may have no samples, and a short process is gone before the collector can look. */
        static atomic_bool has_described_all;
        if (ring_wants_whole_stacks() && !atomic_exchange(&has_described_all, true))
            mappings_describe_all(slot.time);
        mappings_describe(slot.sample.address, slot.time);
        slot.sample.stack_end = stack_copy_take(context);
        /* Another thread may have sent the mapping meanwhile, and a sample must not be older than its mapping. */
        slot.time = kernel_clock();
        thread_copy_take(context, &slot);
        ring_write(ring_claim(1), &slot);
    }
    if (!ring_is_wanted(slot.time))
        sampling_stop(TIMER_NO_PROBLEM);
}

static bool is_function(signal_handler *handler)
{
    return (uintptr_t)handler > (uintptr_t)SIG_IGN;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    if (info->si_code == SI_TIMER && threads_contain(info->si_value.sival_ptr)) {
        running_handlers++;
        if (current_mode)
            take_sample(info, context);
        running_handlers--;
    } else if (is_function(library_action.handler)) {
        library_action.handler(number, info, context);
    } else if (!library_action.handler && info->si_code != SI_TIMER) {
        /* Somebody has sent the signal, which by default ends a program. */
        KERNEL(rt_sigaction, SAMPLING_SIGNAL, &library_action, NULL, sizeof(uint64_t));
        KERNEL(tgkill, KERNEL(getpid), KERNEL(gettid), SAMPLING_SIGNAL);
    }
}

static struct action swap_action(const struct action *action)
{
    struct action old = {0};
    KERNEL(rt_sigaction, SAMPLING_SIGNAL, action, &old, sizeof old.mask);
    return old;
}

bool sampling_has_lost_signal(void)
{
    return swap_action(NULL).handler != on_signal;
}

/* The library's handler must be known before ours is in place, and it may have changed by then. */
static void take_signal(void)
{
    struct action old = swap_action(NULL);
    if (old.handler == on_signal)
        return;
    library_action = old;
    /* A handler of the program's that ran inside ours might never return, so all signals are blocked. */
    old = swap_action(&(struct action){.handler = on_signal,
                                       .flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | RESTORER_FLAG,
                                       .restorer = RESTORER,
                                       .mask = UINT64_MAX});
    if (old.handler != on_signal)
        library_action = old;
}

void sampling_keep_signal(void)
{
    if (!is_function(library_action.handler) && sampling_is_on_here())
        take_signal();
}

bool sampling_start(enum sampling_mode mode, uint64_t interval)
{
    if (!is_function(library_action.handler))
        take_signal();
    if (sampling_has_lost_signal()) {
        ring_report_problem(TIMER_SIGNAL_TAKEN);
        return false;
    }
    mappings_forget();
    own_pid = KERNEL(getpid);
    own_interval = interval;
    current_mode = mode;
    threads_set_interval(interval);
    return true;
}

void sampling_stop(enum timer_problem problem)
{
    if (atomic_exchange(&current_mode, SAMPLING_OFF) == SAMPLING_OFF)
        return;
    threads_set_interval(0);
    if (problem)
        ring_report_problem(problem);
}

void sampling_give_up_signal(void)
{
    if (sampling_has_lost_signal())
        return;
    if (sampling_is_on_here())
        sampling_stop(TIMER_SIGNAL_TAKEN);
    /* To ignore a signal discards it in every thread. */
    swap_action(&(struct action){.handler = (signal_handler *)(uintptr_t)SIG_IGN});
    swap_action(&library_action);
}

enum sampling_mode sampling_mode(void)
{
    return current_mode;
}

bool sampling_is_on_here(void)
{
    return current_mode && KERNEL(getpid) == own_pid;
}

void sampling_restart_in_child(void)
{
    running_handlers = 0;
    if (current_mode != SAMPLING_PRELOADED)
        return;
    ring_restart_in_child((uint64_t)own_pid, kernel_clock());
    own_pid = KERNEL(getpid);
    mappings_forget();
}

void sampling_wait_for_handlers(void)
{
    while (running_handlers)
        kernel_sleep(100000);
}
