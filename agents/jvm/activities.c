#include "jvm/activities.h"

#include "common/spool_writer.h"
#include "jvm/vm_structs.h"

#include <stdatomic.h>

static _Atomic uint64_t pause_start;
static const volatile int64_t *_Atomic compile_ticks; /* On Linux, a tick is a nanosecond. */
static _Atomic int64_t ticks_sent;

/* Finds one of the counters that jstat reads. There are none under -XX:-UsePerfData. */
static const int64_t *find_counter(const char *name)
{
    const char *prologue = vm_read_pointer(NULL, vm_field("PerfMemory", "_prologue"));
    struct vm_field length = vm_field("PerfDataEntry", "entry_length"),
                    name_at = vm_field("PerfDataEntry", "name_offset");
    struct vm_field data_at = vm_field("PerfDataEntry", "data_offset"),
                    first = vm_field("PerfDataPrologue", "entry_offset");
    if (!prologue || !length.width || !name_at.width || !data_at.width || !first.width)
        return NULL;
    const char *entry = prologue + vm_read(prologue, first);
    for (int64_t left = vm_read(prologue, vm_field("PerfDataPrologue", "num_entries")); left > 0; left--) {
        if (strcmp(entry + vm_read(entry, name_at), name) == 0)
            return (const int64_t *)(entry + vm_read(entry, data_at));
        entry += vm_read(entry, length);
    }
    return NULL;
}

void activities_prepare(void)
{
    const int64_t *total = find_counter("java.ci.totalTime");
    ticks_sent = total ? *total : 0;
    compile_ticks = total;
}

int64_t activities_count_compilations(void)
{
    const volatile int64_t *count = find_counter("sun.ci.totalCompiles");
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
