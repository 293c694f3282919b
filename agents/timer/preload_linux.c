/* The timer agent under LD_PRELOAD, where it hears of threads and signal handlers by standing before the C library. */
#include "timer/preload.h"

#include "common/collector.h"
#include "timer/mappings.h"
#include "timer/ring.h"
#include "timer/sampling.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static pthread_key_t timer_key;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static __typeof__(&signal) next_signal;
static _Atomic bool is_preloaded;

void preload_disable(void)
{
    is_preloaded = false;
}

static void time_this_thread(void)
{
    if (is_preloaded && sampling_is_on())
        pthread_setspecific(timer_key, (void *)sampling_add_thread((pid_t)syscall(SYS_gettid)));
}

static void on_thread_end(void *handle)
{
    if (is_preloaded)
        sampling_remove_thread((uintptr_t)handle);
}

static void in_forked_child(void)
{
    sampling_restart_in_child();
    pthread_setspecific(timer_key, NULL);
    time_this_thread();
}

static void start(void)
{
    next_signal = NEXT(signal);
    const char *settings = getenv(TIMER_VARIABLE);
    is_preloaded = settings && pthread_key_create(&timer_key, on_thread_end) == 0 && sampling_start(settings, false);
    if (is_preloaded) {
        pthread_atfork(NULL, NULL, in_forked_child);
        time_this_thread();
    }
}

/* Another library's constructor may call us before this has run. */
__attribute__((constructor)) static void start_once(void)
{
    pthread_once(&once, start);
}

struct thread_start {
    void *(*routine)(void *);
    void *argument;
};

static void *run_thread(void *pointer)
{
    struct thread_start start = *(struct thread_start *)pointer;
    free(pointer);
    time_this_thread();
    return start.routine(start.argument);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */

AGENT_ENTRY int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                               void *argument)
{
    start_once();
    __typeof__(&pthread_create) next = NEXT(pthread_create);
    struct thread_start *start = is_preloaded && sampling_is_on() ? malloc(sizeof *start) : NULL;
    if (!start)
        return next(thread, attributes, routine, argument);
    *start = (struct thread_start){.routine = routine, .argument = argument};
    int failure = next(thread, attributes, run_thread, start);
    if (failure)
        free(start);
    return failure;
}

AGENT_ENTRY int dlclose(void *library)
{
    int result = NEXT(dlclose)(library);
    mappings_forget();
    return result;
}

/* Ignoring the signal is what it gets from us anyway. A real handler is the program's right, and ends the sampling. */
AGENT_ENTRY int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number != SAMPLING_SIGNAL || !sampling_is_on())
        return real_sigaction(number, action, old);
    if (action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN) {
        ring_report_problem(TIMER_SIGNAL_TAKEN);
        sampling_stop();
        return real_sigaction(number, action, old);
    }
    struct sigaction before = *sampling_hidden_action();
    if (action)
        *sampling_hidden_action() = *action;
    if (old)
        *old = before;
    return 0;
}

AGENT_ENTRY sighandler_t signal(int number, sighandler_t handler)
{
    struct sigaction old;
    if (number != SAMPLING_SIGNAL)
        return (next_signal ? next_signal : NEXT(signal))(number, handler);
    return sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, &old) ? SIG_ERR
                                                                                                       : old.sa_handler;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
