#include "mono/thread_names.h"

#include "common/spool_writer.h"
#include "common/table.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table system_ids; /* The key is a pthread_t, which is how Mono names a thread. */

static void on_started(MonoProfiler *profiler, uintptr_t thread)
{
    pthread_mutex_lock(&lock);
    if (thread == (uintptr_t)pthread_self())
        table_set(&system_ids, thread, platform_thread_id());
    pthread_mutex_unlock(&lock);
}

static void on_named(MonoProfiler *profiler, uintptr_t thread, const char *name)
{
    if (!name || !spool_is_open())
        return;
    if (thread == (uintptr_t)pthread_self()) {
        spool_send_thread_name(name);
        return;
    }
    pthread_mutex_lock(&lock);
    struct spool_thread_name other = {.tid = table_get(&system_ids, thread)};
    pthread_mutex_unlock(&lock);
    if (!other.tid)
        return;
    struct scratch body = {0};
    scratch_add(&body, &other, sizeof other);
    scratch_add_string(&body, name);
    spool_send(SPOOL_THREAD_NAME, spool_now(), &body);
}

static void on_stopped(MonoProfiler *profiler, uintptr_t thread)
{
    pthread_mutex_lock(&lock);
    if (table_get(&system_ids, thread))
        table_set(&system_ids, thread, 0);
    pthread_mutex_unlock(&lock);
}

void thread_names_listen(MonoProfilerHandle handle)
{
    mono_profiler_set_thread_started_callback(handle, on_started);
    mono_profiler_set_thread_name_callback(handle, on_named);
    mono_profiler_set_thread_stopped_callback(handle, on_stopped);
}
