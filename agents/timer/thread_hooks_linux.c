/* The hooks by which the preloaded agent hears of new threads, of code that goes away, and of new mounts. */
#include "preload/symbols.h"
#include "timer/mappings.h"
#include "timer/preload.h"
#include "timer/sampling.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

typedef int thread_creator(pthread_t *thread, int (*routine)(void *), void *argument);

static void keep_signal(void)
{
    if (!preload_has_withdrawn())
        sampling_keep_signal();
}

/* A C11 routine returns an int, which is in the same register as the pointer that this returns. */
static void *run_thread(void *entry)
{
    struct thread *thread = entry;
    void *(*routine)(void *) = thread->routine, *argument = thread->argument;
    thread->argument = NULL; /* LeakSanitizer would find it here. */
    keep_signal();
    preload_adopt_thread(thread);
    return routine(argument);
}

static struct thread *expect_thread(void *routine, void *argument)
{
    struct thread *thread = preload_expect_thread();
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
    }
    return thread;
}

static int finish_creating(struct thread *thread, int failure)
{
    if (thread && failure)
        threads_release(thread);
    keep_signal();
    return failure;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */

AGENT_HOOK int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                              void *argument)
{
    __typeof__(&pthread_create) next = NEXT(pthread_create);
    if (!next)
        return ENOSYS;
    struct thread *thread = expect_thread(routine, argument);
    return finish_creating(thread, next(handle, attributes, thread ? run_thread : routine, thread ? thread : argument));
}

AGENT_HOOK thread_creator thrd_create;
int thrd_create(pthread_t *handle, int (*routine)(void *), void *argument)
{
    thread_creator *next = NEXT(thrd_create);
    if (!next)
        return ENOSYS;
    struct thread *thread = expect_thread(routine, argument);
    return finish_creating(thread, thread ? next(handle, (void *)run_thread, thread) : next(handle, routine, argument));
}

AGENT_HOOK int dlclose(void *library)
{
    int result = NEXT(dlclose)(library);
    mappings_forget();
    return result;
}

AGENT_HOOK int chroot(const char *path)
{
    preload_expect_other_mounts();
    return NEXT(chroot)(path);
}

AGENT_HOOK int unshare(int flags)
{
    if (flags & CLONE_NEWNS)
        preload_expect_other_mounts();
    return NEXT(unshare)(flags);
}

AGENT_HOOK int setns(int fd, int kinds)
{
    if (!kinds || kinds & CLONE_NEWNS)
        preload_expect_other_mounts();
    return NEXT(setns)(fd, kinds);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* In each of these, the C library may install its handler for our signal. None has over four arguments. */
#define KEEP_SIGNAL_AFTER(function)                                                                                    \
    AGENT_HOOK long hook_##function(long a, long b, long c, long d) __asm__(#function);                                \
    long hook_##function(long a, long b, long c, long d)                                                               \
    {                                                                                                                  \
        long (*next)(long, long, long, long) = NEXT_NAMED(#function);                                                  \
        long result = next ? next(a, b, c, d) : -1;                                                                    \
        keep_signal();                                                                                                 \
        return result;                                                                                                 \
    }

KEEP_SIGNAL_AFTER(pthread_cancel)
KEEP_SIGNAL_AFTER(timer_create)
KEEP_SIGNAL_AFTER(mq_notify)
KEEP_SIGNAL_AFTER(getaddrinfo_a)
KEEP_SIGNAL_AFTER(aio_read)
KEEP_SIGNAL_AFTER(aio_read64)
KEEP_SIGNAL_AFTER(aio_write)
KEEP_SIGNAL_AFTER(aio_write64)
KEEP_SIGNAL_AFTER(lio_listio)
KEEP_SIGNAL_AFTER(lio_listio64)
