#include "common/loaded_macho.h"
#include "mono/method_name.h"
#include "mono/probes.h"

#include <dlfcn.h>
#include <mono_provider.h>

static bool is_silent;

/* Mono's builds for macOS have a provider of this name themselves, and a script would count each event in both. */
static bool mono_has_own_provider(void)
{
    Dl_info mono;
    return dladdr((const void *)mono_profiler_create, &mono) &&
           loaded_macho_has_section((struct loaded_macho){.header = mono.dli_fbase, .limit = SIZE_MAX}, "__dof_mono");
}

static void on_initialized(MonoProfiler *profiler)
{
    MONO_VES_INIT_END();
}

static void on_finalizing(MonoProfiler *profiler, MonoObject *object)
{
    if (MONO_GC_FINALIZE_INVOKE_ENABLED()) {
        MonoClass *class = mono_object_get_class(object);
        uintptr_t size = mono_object_get_size(object);
        char *name_space = (char *)mono_class_get_namespace(class), *name = (char *)mono_class_get_name(class);
        MONO_GC_FINALIZE_INVOKE((uintptr_t)object, size, name_space, name);
    }
}

void probes_start(MonoProfilerHandle handle)
{
    is_silent = mono_has_own_provider();
    if (is_silent)
        return;
    mono_profiler_set_runtime_initialized_callback(handle, on_initialized);
    mono_profiler_set_gc_finalizing_object_callback(handle, on_finalizing);
    MONO_VES_INIT_BEGIN();
}

bool probes_want_compiles(void)
{
    return !is_silent && (MONO_METHOD_COMPILE_BEGIN_ENABLED() || MONO_METHOD_COMPILE_END_ENABLED());
}

void probes_compile_begin(MonoMethod *method)
{
    if (!is_silent && MONO_METHOD_COMPILE_BEGIN_ENABLED()) {
        struct method_name name = method_name_of(method);
        MONO_METHOD_COMPILE_BEGIN(name.class, name.method, name.parameters);
        method_name_free(&name);
    }
}

void probes_compile_end(MonoMethod *method, bool succeeded)
{
    if (!is_silent && MONO_METHOD_COMPILE_END_ENABLED()) {
        struct method_name name = method_name_of(method);
        MONO_METHOD_COMPILE_END(name.class, name.method, name.parameters, (int)succeeded);
        method_name_free(&name);
    }
}

void probes_gc_event(MonoProfilerGCEvent event, int generation)
{
    if (is_silent)
        return;
    switch (event) {
    case MONO_GC_EVENT_PRE_STOP_WORLD:
        MONO_GC_WORLD_STOP_BEGIN();
        break;
    case MONO_GC_EVENT_POST_STOP_WORLD:
        MONO_GC_WORLD_STOP_END();
        break;
    case MONO_GC_EVENT_START:
        MONO_GC_BEGIN(generation);
        break;
    case MONO_GC_EVENT_END:
        MONO_GC_END(generation);
        break;
    case MONO_GC_EVENT_PRE_START_WORLD:
        MONO_GC_WORLD_RESTART_BEGIN(generation);
        break;
    case MONO_GC_EVENT_POST_START_WORLD:
        MONO_GC_WORLD_RESTART_END(generation);
        break;
    default:
        break;
    }
}
