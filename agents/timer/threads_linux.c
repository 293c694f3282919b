#include "timer/threads.h"

#include "timer/kernel.h"
#include "timer/ring.h"

#include <errno.h>
#include <sys/resource.h>

/* Each signal stack takes two mappings, and a process may usually have 65,530. */
enum { THREAD_LIMIT = 8192, SIGNALS_LEFT_TO_PROGRAM = 128 };

static struct thread threads[THREAD_LIMIT];
static atomic_uint used_count, timer_count;
static _Atomic uint64_t interval;

struct thread *threads_next(struct thread *thread)
{
    thread = thread ? thread + 1 : threads;
    return thread < threads + used_count ? thread : NULL;
}

void threads_set_interval(uint64_t nanoseconds)
{
    interval = nanoseconds;
    for (struct thread *thread = NULL; !nanoseconds && (thread = threads_next(thread));)
        threads_stop_timer(thread);
}

struct thread *threads_take(void)
{
    for (unsigned i = 0; i < THREAD_LIMIT; i++) {
        if (threads[i].is_taken || atomic_exchange(&threads[i].is_taken, true))
            continue;
        for (unsigned used = used_count; used <= i && !atomic_compare_exchange_weak(&used_count, &used, i + 1);)
            continue;
        return &threads[i];
    }
    ring_report_problem(TIMER_TOO_MANY_THREADS);
    return NULL;
}

void threads_release(struct thread *thread)
{
    threads_stop_timer(thread);
    thread->tid = 0;
    thread->is_taken = false;
}

struct thread *threads_find(pid_t tid)
{
    for (struct thread *thread = NULL; (thread = threads_next(thread));)
        if (thread->tid == tid)
            return thread;
    return NULL;
}

bool threads_contain(const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)threads < sizeof threads;
}

bool threads_fit_signal_limit(void)
{
    struct rlimit limit = {0};
    return KERNEL(prlimit64, 0, RLIMIT_SIGPENDING, NULL, &limit) != 0 ||
           limit.rlim_cur / 2 >= SIGNALS_LEFT_TO_PROGRAM + timer_count;
}

void threads_start_timer(struct thread *thread)
{
    uint64_t nanoseconds = interval;
    if (!nanoseconds || thread->timer)
        return;
    /* This is the id that pthread_getcpuclockid would give, but that function needs a pthread_t. */
    clockid_t clock = (clockid_t)(~(unsigned)thread->tid << 3 | 6);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLING_SIGNAL,
                             .sigev_value.sival_ptr = thread,
                             ._sigev_un._tid = thread->tid};
    int timer = 0;
    long failure = threads_fit_signal_limit() ? -KERNEL(timer_create, clock, &event, &timer) : EAGAIN;
    /* A thread that has ended since it was listed is no problem. */
    if (failure && KERNEL(tgkill, KERNEL(getpid), thread->tid, 0) != -ESRCH)
        ring_report_problem(failure == EAGAIN ? TIMER_SIGNAL_LIMIT : TIMER_REFUSED);
    if (failure)
        return;
    struct timespec period = {.tv_sec = (time_t)(nanoseconds / 1000000000),
                              .tv_nsec = (long)(nanoseconds % 1000000000)};
    struct itimerspec schedule = {.it_interval = period, .it_value = period};
    KERNEL(timer_settime, timer, 0, &schedule);
    timer_count++;
    thread->timer = timer + 1;
    if (!interval)
        threads_stop_timer(thread);
}

bool threads_stop_timer(struct thread *thread)
{
    int timer = atomic_exchange(&thread->timer, 0);
    if (timer) {
        KERNEL(timer_delete, timer - 1);
        timer_count--;
    }
    return timer;
}

void threads_forget_in_child(const struct thread *survivor)
{
    timer_count = 0;
    for (struct thread *thread = NULL; (thread = threads_next(thread));) {
        thread->timer = 0;
        if (thread != survivor)
            threads_release(thread);
    }
}
