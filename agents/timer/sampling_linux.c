#include "timer/sampling.h"

#include "common/collector.h"
#include "timer/mappings.h"
#include "timer/ring.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { THREAD_LIMIT = 32768, TAG = 0x686f74 };

static atomic_bool is_on;
static atomic_int running_handlers;
static uint64_t interval;
static pid_t own_pid;
static struct sigaction hidden_action;
static atomic_int timers[THREAD_LIMIT]; /* Each entry is a kernel timer's id plus one, or 0 if it is free. */
static atomic_uint timers_used;

int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    static int (*_Atomic next)(int, const struct sigaction *, struct sigaction *);
    if (!next)
        next = dlsym(RTLD_NEXT, "sigaction");
    return next(number, action, old);
}

static uint64_t program_counter(const ucontext_t *context)
{
#ifdef __aarch64__
    return context->uc_mcontext.pc;
#else
    return (uint64_t)context->uc_mcontext.gregs[REG_RIP];
#endif
}

static void take_sample(const siginfo_t *info, const ucontext_t *context)
{
    /* The kernel looks at CPU timers once a tick, so one signal stands for all the periods that have passed. */
    struct timer_slot slot = {
        .time = collector_clock(),
        .type = TIMER_SAMPLE,
        .tid = platform_thread_id(),
        .sample = {.address = program_counter(context), .period = interval * (1 + (uint64_t)info->si_overrun)}};
    if (ring_is_ready()) {
        prctl(PR_GET_NAME, slot.sample.thread_name);
        mappings_describe(slot.sample.address, slot.time);
        ring_write(ring_claim(1), &slot);
    }
    if (!ring_is_wanted(slot.time))
        sampling_stop();
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int program_errno = errno;
    running_handlers++;
    if (is_on && info->si_code == SI_TIMER && info->si_value.sival_int == TAG) {
        /* open, read and close would act on a pending pthread_cancel, wherever the thread was interrupted. */
        int cancel_state;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        take_sample(info, context);
        pthread_setcancelstate(cancel_state, NULL);
    }
    running_handlers--;
    errno = program_errno;
}

bool sampling_start(const char *settings, bool is_attach)
{
    interval = ring_configure(settings, is_attach);
    if (!interval || real_sigaction(SAMPLING_SIGNAL, NULL, &hidden_action))
        return false;
    if (hidden_action.sa_handler != SIG_DFL && hidden_action.sa_handler != SIG_IGN) {
        ring_report_problem(TIMER_SIGNAL_TAKEN);
        return false;
    }
    mappings_forget();
    own_pid = getpid();
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    /* A handler of the program's that ran inside ours might never return. */
    sigfillset(&action.sa_mask);
    is_on = real_sigaction(SAMPLING_SIGNAL, &action, NULL) == 0;
    return is_on;
}

void sampling_stop(void)
{
    if (!atomic_exchange(&is_on, false))
        return;
    for (uintptr_t handle = 1; handle <= timers_used; handle++)
        sampling_remove_thread(handle);
    real_sigaction(SAMPLING_SIGNAL, &hidden_action, NULL);
}

/* The child of a vfork has our memory, and none of our timers. */
bool sampling_is_on(void)
{
    return is_on && getpid() == own_pid;
}

struct sigaction *sampling_hidden_action(void)
{
    return &hidden_action;
}

static uintptr_t remember(int timer)
{
    for (unsigned i = 0; i < THREAD_LIMIT; i++) {
        int vacant = 0;
        if (timers[i] || !atomic_compare_exchange_strong(&timers[i], &vacant, timer + 1))
            continue;
        for (unsigned used = timers_used; used <= i && !atomic_compare_exchange_weak(&timers_used, &used, i + 1);)
            continue;
        return i + 1;
    }
    syscall(SYS_timer_delete, timer);
    return 0;
}

uintptr_t sampling_add_thread(pid_t tid)
{
    /* This is the id that pthread_getcpuclockid would give, but that function needs a pthread_t. */
    clockid_t clock = (clockid_t)(~(unsigned)tid << 3 | 6);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLING_SIGNAL,
                             .sigev_value.sival_int = TAG,
                             ._sigev_un._tid = tid};
    struct timespec period = {.tv_sec = (time_t)(interval / 1000000000), .tv_nsec = (long)(interval % 1000000000)};
    int timer, program_errno = errno;
    uintptr_t handle = syscall(SYS_timer_create, clock, &event, &timer) == 0 ? remember(timer) : 0;
    if (handle)
        syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_interval = period, .it_value = period}, NULL);
    else if (errno != EINVAL) /* EINVAL means that the thread has ended. */
        ring_report_problem(TIMER_THREADS_MISSED);
    if (handle && !is_on)
        sampling_remove_thread(handle);
    errno = program_errno;
    return handle;
}

void sampling_remove_thread(uintptr_t handle)
{
    int timer = handle ? atomic_exchange(&timers[handle - 1], 0) : 0;
    if (timer)
        syscall(SYS_timer_delete, timer - 1);
}

void sampling_restart_in_child(void)
{
    for (unsigned i = 0; i < timers_used; i++)
        timers[i] = 0;
    own_pid = getpid();
    running_handlers = 0;
    mappings_forget();
    if (is_on)
        ring_restart_in_child();
}

void sampling_release(void)
{
    while (running_handlers)
        usleep(1000);
    ring_close();
}
