/* Mono's profiler module. "--profile=hotasm" gives the probes; "--profile=hotasm:FOLDER" also feeds a collector. */
#include "common/spool_writer.h"
#include "mono/code.h"
#include "mono/compiles.h"
#include "mono/lines.h"
#include "mono/probes.h"
#include "mono/thread_names.h"

#include <mono/jit/jit.h>

AGENT_ENTRY void mono_profiler_init_hotasm(const char *description);

/* Mono holds its GC lock for all of these events. */
static void on_gc_event(MonoProfiler *profiler, MonoProfilerGCEvent event, uint32_t generation, mono_bool is_serial)
{
    static uint64_t stopped_at;
    probes_gc_event(event, (int)generation);
    if (!spool_is_open())
        return;
    if (event == MONO_GC_EVENT_PRE_STOP_WORLD)
        stopped_at = spool_now();
    /* No sooner: a stopped thread may hold the spool's lock, or malloc's. */
    if (event == MONO_GC_EVENT_POST_START_WORLD)
        spool_send_activity(SPOOL_GC_PAUSE, spool_now() - stopped_at);
}

void mono_profiler_init_hotasm(const char *description)
{
    /* The user may ask for the module as well as hotasm, and Mono then calls this twice. */
    static MonoProfilerHandle handle;
    /* A profiler would change what "mono --aot" writes. */
    if (mono_jit_aot_compiling())
        return;
    if (!handle) {
        handle = mono_profiler_create(NULL);
        mono_profiler_set_gc_event_callback(handle, on_gc_event);
        compiles_prepare(handle);
        probes_start(handle);
    }
    const char *colon = description ? strchr(description, ':') : NULL;
    if (colon && spool_open(colon + 1, "Mono")) {
        lines_prepare();
        code_listen(handle);
        compiles_record();
        thread_names_listen(handle);
    }
}
