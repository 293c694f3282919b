/* The timer agent when loaded into a running JVM, where a thread of ours has to look for the other threads. */
#include "common/collector.h"
#include "common/table.h"
#include "formats/spool_layout.h"
#include "timer/preload.h"
#include "timer/ring.h"
#include "timer/sampling.h"

#include <dirent.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SCAN_MICROSECONDS = 20000, STACK_SIZE = 256 << 10 };

static pthread_t scanner;
static bool has_scanner;

/* `timed` maps each thread to its handle, plus one. */
static void scan(struct table *timed)
{
    DIR *threads = opendir("/proc/self/task");
    struct table present = {0};
    if (!threads)
        return;
    pid_t own = (pid_t)syscall(SYS_gettid);
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        uintptr_t known = tid && tid != own ? table_get(timed, (uintptr_t)tid) : 1;
        if (tid)
            table_set(&present, (uintptr_t)tid, known ? known : sampling_add_thread(tid) + 1);
    }
    closedir(threads);
    for (size_t i = 0; i < timed->capacity; i++)
        if (timed->slots[i].key && !table_get(&present, timed->slots[i].key))
            sampling_remove_thread(timed->slots[i].value - 1);
    table_free(timed);
    *timed = present;
}

static void *keep_scanning(void *unused)
{
    struct table timed = {0};
    pthread_setname_np(pthread_self(), "hotasm timer");
    for (; sampling_is_on() && ring_is_wanted(collector_clock()); usleep(SCAN_MICROSECONDS))
        scan(&timed);
    table_free(&timed);
    sampling_stop();
    sampling_release();
    return unused;
}

static void finish(void)
{
    preload_disable();
    sampling_stop();
    if (has_scanner)
        pthread_join(scanner, NULL);
    sampling_release();
    has_scanner = false;
}

/* It has JVMTI's name and shape, so that a JVM will load it, and needs nothing else of the JVM. */
AGENT_ENTRY int Agent_OnAttach(void *vm, char *options, void *reserved);
int Agent_OnAttach(void *vm, char *options, void *reserved)
{
    bool stops = !options || strcmp(options, AGENT_STOP) == 0;
    if (!stops && sampling_is_on() && ring_is_wanted(collector_clock()))
        return AGENT_BUSY;
    finish();
    if (stops)
        return AGENT_STARTED;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    has_scanner = sampling_start(options, true) && ring_is_ready() &&
                  pthread_create(&scanner, &attributes, keep_scanning, NULL) == 0;
    pthread_attr_destroy(&attributes);
    if (has_scanner)
        return AGENT_STARTED;
    sampling_stop();
    sampling_release();
    return AGENT_FAILED;
}
