#include "jvm/activities.h"

#include "common/spool_writer.h"
#include "jvm/vm_structs.h"

#include <stdatomic.h>

static _Atomic uint64_t pause_start;
static const volatile int64_t *_Atomic compile_ticks; /* On Linux, a tick is a nanosecond. */
static _Atomic int64_t ticks_sent;

void activities_prepare(void)
{
    const int64_t *total = vm_counter("java.ci.totalTime");
    ticks_sent = total ? *total : 0;
    compile_ticks = total;
}

int64_t activities_count_compilations(void)
{
    const volatile int64_t *count = vm_counter("sun.ci.totalCompiles");
    return count ? *count : -1;
}

void JNICALL activities_on_pause_start(jvmtiEnv *jvmti)
{
    pause_start = spool_now();
}

void JNICALL activities_on_pause_end(jvmtiEnv *jvmti)
{
    uint64_t start = atomic_exchange(&pause_start, 0);
    if (start)
        spool_send_activity(SPOOL_GC_PAUSE, spool_now() - start);
}

void activities_send_compilation(void)
{
    const volatile int64_t *total = compile_ticks;
    int64_t now = total ? *total : 0, grown = total ? now - atomic_exchange(&ticks_sent, now) : 0;
    spool_send_activity(SPOOL_COMPILATION, grown > 0 ? (uint64_t)grown : 0);
}
