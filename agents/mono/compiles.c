/*
 * Mono raises jit_begin for a method that it only loads from an AOT image too, and raises jit_done up to three times
 * for one piece of code. Only the JIT asks how a method should be instrumented, and it does so as it starts: that
 * question is what marks a real compile.
 */
#include "mono/compiles.h"

#include "common/spool_writer.h"
#include "mono/code.h"
#include "mono/probes.h"

#include <stdatomic.h>

enum { DEPTH_LIMIT = 128 };

struct compile {
    MonoMethod *method;
    bool is_real;
    unsigned interruptions; /* This counts the compiles and managed calls that are under way inside it. */
    uint64_t resumed, spent;
};

static MonoProfilerHandle profiler_handle;
static atomic_bool is_listening;

/* Compiles nest, through wrappers and static constructors. */
static _Thread_local struct {
    struct compile open[DEPTH_LIMIT];
    unsigned depth;
} thread;

static struct compile *innermost(void)
{
    return thread.depth ? &thread.open[thread.depth - 1] : NULL;
}

static uint64_t now(void)
{
    return spool_is_open() ? spool_now() : 0;
}

static void interrupt(struct compile *compile)
{
    if (compile && !compile->interruptions++)
        compile->spent += now() - compile->resumed;
}

static void resume(struct compile *compile)
{
    if (compile && compile->interruptions && !--compile->interruptions)
        compile->resumed = now();
}

static void confirm(struct compile *compile)
{
    if (!compile->is_real) {
        compile->is_real = true;
        probes_compile_begin(compile->method);
    }
}

static void finish(MonoMethod *method, bool succeeded)
{
    unsigned depth = thread.depth;
    while (depth && thread.open[depth - 1].method != method)
        depth--;
    if (!depth)
        return;
    /* Any above it were left by an exception. */
    thread.depth = depth;
    struct compile *compile = innermost();
    interrupt(compile);
    if (!succeeded)
        confirm(compile);
    if (compile->is_real)
        probes_compile_end(method, succeeded);
    if (compile->is_real && spool_is_open())
        spool_send_activity(SPOOL_COMPILATION, compile->spent);
    thread.depth--;
    resume(innermost());
}

static void on_begin(MonoProfiler *profiler, MonoMethod *method)
{
    if (thread.depth == DEPTH_LIMIT)
        return;
    interrupt(innermost());
    thread.open[thread.depth++] = (struct compile){.method = method, .resumed = now()};
}

static void on_done(MonoProfiler *profiler, MonoMethod *method, MonoJitInfo *code)
{
    finish(method, true);
    if (code && spool_is_open()) {
        interrupt(innermost());
        code_send_method(code);
        resume(innermost());
    }
}

static void on_failed(MonoProfiler *profiler, MonoMethod *method)
{
    finish(method, false);
}

/* With these callbacks, Mono decodes each AOT method's tables as it loads it, which slows mcs by 6%. So they wait. */
static void listen_to_jit(void)
{
    mono_profiler_set_jit_done_callback(profiler_handle, on_done);
    mono_profiler_set_jit_failed_callback(profiler_handle, on_failed);
    mono_profiler_set_jit_begin_callback(profiler_handle, on_begin);
    is_listening = true;
}

static MonoProfilerCallInstrumentationFlags on_instrumentation_question(MonoProfiler *profiler, MonoMethod *method)
{
    if (!is_listening && probes_want_compiles()) {
        listen_to_jit();
        /* A tracer has come since the last compile, and this one's jit_begin has passed. */
        if (!thread.depth)
            on_begin(profiler, method);
    }
    if (thread.depth)
        confirm(innermost());
    return MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
}

void compiles_prepare(MonoProfilerHandle handle)
{
    profiler_handle = handle;
    mono_profiler_set_call_instrumentation_filter_callback(handle, on_instrumentation_question);
    if (probes_want_compiles())
        listen_to_jit();
}

static void on_invoke(MonoProfiler *profiler, MonoMethod *method)
{
    interrupt(innermost());
}

static void on_return(MonoProfiler *profiler, MonoMethod *method)
{
    resume(innermost());
}

void compiles_record(void)
{
    listen_to_jit();
    mono_profiler_set_method_begin_invoke_callback(profiler_handle, on_invoke);
    mono_profiler_set_method_end_invoke_callback(profiler_handle, on_return);
}
