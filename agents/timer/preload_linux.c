#include "timer/preload.h"

#include "preload/environment.h"
#include "preload/symbols.h"
#include "timer/kernel.h"
#include "timer/mappings.h"
#include "timer/ring.h"
#include "timer/sampling.h"
#include "timer/signal_stack.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

enum { SETTINGS_LIMIT = 600 };
enum key_state { KEY_NOT_MADE, KEY_BEING_MADE, KEY_MADE };

static atomic_bool has_started, has_withdrawn;
static char settings[SETTINGS_LIMIT], agent_path[PATH_MAX];
static pthread_key_t thread_key;
static _Atomic enum key_state key_state;

const char *preload_agent_path(void)
{
    return agent_path;
}

bool preload_follows(void)
{
    return *settings && !has_withdrawn;
}

bool preload_is_for_other_hotasm(char *const *variables)
{
    const char *theirs = environment_get(variables, TIMER_VARIABLE);
    return theirs && strcmp(theirs, settings) != 0;
}

bool preload_has_withdrawn(void)
{
    return has_withdrawn;
}

void preload_withdraw(enum timer_problem problem)
{
    if (!*settings || atomic_exchange(&has_withdrawn, true))
        return;
    if (sampling_is_on_here()) {
        sampling_stop(TIMER_NO_PROBLEM);
        sampling_wait_for_handlers();
    }
    ring_report_problem(problem);
}

static bool is_sampling(void)
{
    return !has_withdrawn && sampling_mode() == SAMPLING_PRELOADED;
}

struct thread *preload_own_thread(void)
{
    return is_sampling() && sampling_is_on_here() ? threads_find((pid_t)KERNEL(gettid)) : NULL;
}

void preload_unblock_signal(void)
{
    if (is_sampling())
        kernel_mask_signals(SIG_UNBLOCK, SAMPLING_SIGNAL_BIT);
}

void preload_expect_other_mounts(void)
{
    if (preload_own_thread() && ring_is_ready(kernel_clock()))
        mappings_describe_all(kernel_clock());
}

static bool has_other_mounts(void)
{
    struct stat namespace = {0};
    return KERNEL(newfstatat, AT_FDCWD, "/proc/self/ns/mnt", &namespace) == 0 &&
           namespace.st_ino != ring_collector_mount_namespace();
}

static void on_thread_end(void *thread)
{
    if (has_withdrawn && !((struct thread *)thread)->timer)
        return;
    threads_stop_timer(thread);
    if (signal_stack_remove(thread))
        threads_release(thread);
}

/* Before glibc 2.34, a program may have no keys until it loads the library that has threads. */
static bool has_key(void)
{
    enum key_state expected = KEY_NOT_MADE;
    if (atomic_compare_exchange_strong(&key_state, &expected, KEY_BEING_MADE))
        key_state = NEXT(pthread_key_create)(&thread_key, on_thread_end) == 0 ? KEY_MADE : KEY_NOT_MADE;
    return key_state == KEY_MADE;
}

struct thread *preload_expect_thread(void)
{
    preload_start();
    return is_sampling() && sampling_is_on_here() && has_key() ? threads_take() : NULL;
}

static void time_this_thread(struct thread *thread)
{
    thread->tid = (pid_t)KERNEL(gettid);
    signal_stack_settle(thread);
}

void preload_adopt_thread(struct thread *thread)
{
    if (is_sampling() && NEXT(pthread_setspecific)(thread_key, thread) == 0)
        time_this_thread(thread);
    else
        threads_release(thread);
}

/* The child has the alternate stack of the thread that forked, so it goes on with that thread's entry. */
static struct thread *entry_of_signal_stack(void)
{
    stack_t stack = {0};
    KERNEL(sigaltstack, NULL, &stack);
    for (struct thread *thread = NULL; stack.ss_sp && (thread = threads_next(thread));)
        if (thread->signal_stack == stack.ss_sp)
            return thread;
    return NULL;
}

static void in_forked_child(void)
{
    environment_reset_in_child();
    struct thread *thread = has_withdrawn ? NULL : entry_of_signal_stack();
    threads_forget_in_child(thread);
    if (has_withdrawn)
        return;
    if (key_state == KEY_MADE)
        NEXT(pthread_setspecific)(thread_key, NULL);
    sampling_restart_in_child();
    if (is_sampling() && (thread = thread ? thread : threads_take()))
        time_this_thread(thread);
}

static bool hide_agent(char **variables)
{
    size_t length;
    const char *entry = environment_find_agent(variables, PRELOAD_AGENT_NAME, &length);
    if (!entry || length >= sizeof agent_path)
        return false;
    memcpy(agent_path, entry, length);
    environment_hide_agent(variables, PRELOAD_AGENT_NAME);
    return true;
}

static void start(char **variables, const char *name)
{
    if (atomic_exchange(&has_started, true) || !hide_agent(variables))
        return;
    symbols_find_all();
    const char *found = environment_get(variables, TIMER_VARIABLE);
    const char *path = NEXT(getauxval) ? (const char *)NEXT(getauxval)(AT_EXECFN) : NULL;
    uint64_t interval =
        found && strlen(found) < sizeof settings ? ring_configure(found, path ? path : name, kernel_clock()) : 0;
    if (!interval)
        return;
    stpcpy(settings, found);
    if (!environment_current() || !symbols_program_has_libraries()) {
        preload_withdraw(TIMER_OTHER_LIBRARY);
        return;
    }
    if (kernel_mask_signals(SIG_BLOCK, 0) & SAMPLING_SIGNAL_BIT) {
        ring_report_problem(TIMER_SIGNAL_TAKEN);
        return;
    }
    symbols_call_in_forked_child(in_forked_child);
    struct thread *thread = sampling_start(SAMPLING_PRELOADED, interval) ? threads_take() : NULL;
    if (thread)
        time_this_thread(thread);
    /* In a sandbox the folder may yet be hidden, and only a ring could then tell of that. */
    if (has_other_mounts())
        ring_is_ready(kernel_clock());
}

void preload_start(void)
{
    if (!has_started && environment_current())
        start(environment_current(), "");
}

/* Only glibc's loader gives a constructor these arguments, and only under it can a program be without `environ`. */
__attribute__((constructor)) static void on_load(int count, char **arguments, char **variables)
{
    preload_start();
    if (!has_started && !symbols_find_any("execve"))
        start(variables, count ? arguments[0] : "");
}

__attribute__((destructor)) static void on_exit_check_signal(void)
{
    if (is_sampling() && sampling_has_lost_signal())
        ring_report_problem(TIMER_SIGNAL_TAKEN);
}
