/* The timer agent when loaded into a running JVM, where a thread of ours has to look for the other threads. */
#include "formats/spool_layout.h"
#include "preload/symbols.h"
#include "timer/kernel.h"
#include "timer/private_files.h"
#include "timer/ring.h"
#include "timer/sampling.h"
#include "timer/threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>

#define LIBRARY(function) ((__typeof__(&function))symbols_find_any(#function))

enum { SCAN_NANOSECONDS = 20000000, LISTING_SIZE = 4096 };

static pthread_t scanner;
static bool has_scanner;

static void add_thread(const char *name)
{
    pid_t tid = 0;
    for (; *name >= '0' && *name <= '9'; name++)
        tid = tid * 10 + (*name - '0');
    struct thread *thread = tid && !threads_find(tid) ? threads_take() : NULL;
    if (!thread)
        return;
    thread->tid = tid;
    if (tid != KERNEL(gettid))
        threads_start_timer(thread);
}

static void scan(void)
{
    long fd = KERNEL(openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC), pid = KERNEL(getpid);
    if (fd < 0)
        return;
    for (struct thread *thread = NULL; (thread = threads_next(thread));)
        if (thread->tid && KERNEL(tgkill, pid, thread->tid, 0))
            threads_release(thread);
    _Alignas(struct dirent64) char listing[LISTING_SIZE] = {0};
    for (long size; (size = KERNEL(getdents64, fd, listing, sizeof listing)) > 0;)
        for (long at = 0; at < size; at += ((struct dirent64 *)(listing + at))->d_reclen)
            add_thread(((struct dirent64 *)(listing + at))->d_name);
    KERNEL(close, fd);
}

static void end_sampling(void)
{
    sampling_stop(TIMER_NO_PROBLEM);
    sampling_wait_for_handlers();
    ring_close();
}

static void *keep_scanning(void *unused)
{
    /* The program's signals must not come to this thread, but setuid waits for every thread to handle ours. */
    kernel_mask_signals(SIG_SETMASK, ~SAMPLING_SIGNAL_BIT);
    private_files_detach();
    KERNEL(prctl, PR_SET_NAME, "hotasm timer");
    for (; sampling_mode() && ring_is_wanted(kernel_clock()); kernel_sleep(SCAN_NANOSECONDS)) {
        sampling_keep_signal();
        scan();
    }
    end_sampling();
    for (struct thread *thread = NULL; (thread = threads_next(thread));)
        if (!thread->signal_stack)
            threads_release(thread);
    return unused;
}

static void finish(void)
{
    sampling_stop(TIMER_NO_PROBLEM);
    if (has_scanner)
        LIBRARY(pthread_join)(scanner, NULL);
    has_scanner = false;
    end_sampling();
}

static bool start(const char *settings)
{
    uint64_t interval = ring_configure(settings, "java", 0);
    if (!interval || !ring_is_ready(kernel_clock()) || !sampling_start(SAMPLING_ATTACHED, interval))
        return false;
    /* These are the threads that an earlier run, which preloaded this agent, has left. */
    for (struct thread *thread = NULL; (thread = threads_next(thread));)
        if (thread->tid)
            threads_start_timer(thread);
    has_scanner = LIBRARY(pthread_create)(&scanner, NULL, keep_scanning, NULL) == 0;
    return has_scanner;
}

/* It has JVMTI's name and shape, so that a JVM will load it, and needs nothing else of the JVM. */
AGENT_HOOK int Agent_OnAttach(void *vm, char *options, void *reserved);
int Agent_OnAttach(void *vm, char *options, void *reserved)
{
    bool stops = !options || strcmp(options, AGENT_STOP) == 0;
    if (!stops && sampling_mode() && ring_is_wanted(kernel_clock()))
        return AGENT_BUSY;
    finish();
    if (stops || start(options))
        return AGENT_STARTED;
    end_sampling();
    return AGENT_FAILED;
}
