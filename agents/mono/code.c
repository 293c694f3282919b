#include "mono/code.h"

#include "common/spool_writer.h"
#include "common/table.h"
#include "mono/lines.h"
#include "mono/method_name.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* Another thread can call a method between its publication and its event. */
#define LATENESS 100000000U

static pthread_mutex_t sent_lock = PTHREAD_MUTEX_INITIALIZER;
static struct table sent; /* This maps a method to the address that was last sent for it. */

static uintptr_t exchange_sent(MonoMethod *method, uintptr_t address)
{
    pthread_mutex_lock(&sent_lock);
    uintptr_t before = table_get(&sent, (uintptr_t)method);
    if (before != address)
        table_set(&sent, (uintptr_t)method, address);
    pthread_mutex_unlock(&sent_lock);
    return before;
}

/* The caller frees the result. */
static char *joined(const char *first, const char *second, const char *third)
{
    char *text;
    return asprintf(&text, "%s%s%s", first, second, third) < 0 ? NULL : text;
}

void code_send_method(MonoJitInfo *code)
{
    uint64_t time = spool_now();
    /* The event's own method may be one that this code merely wraps, or one of many that share it. */
    MonoMethod *method = mono_jit_info_get_method(code);
    struct spool_load load = {.address = (uintptr_t)mono_jit_info_get_code_start(code),
                              .size = (uint64_t)mono_jit_info_get_code_size(code),
                              .lateness = LATENESS};
    if (!method || !load.size || exchange_sent(method, load.address) == load.address)
        return;
    struct method_name parts = method_name_of(method);
    char *name = joined(parts.class, "::", parts.method), *signature = joined("(", parts.parameters, ")");
    struct scratch body = {0};
    spool_begin_load(&body, &load, name, signature, PRODUCER_MONO);
    lines_add(
        &(struct lines_subject){
            .method = method, .name = name, .signature = signature, .address = load.address, .size = load.size},
        &body);
    spool_send(SPOOL_LOAD, time, &body);
    free(name);
    free(signature);
    method_name_free(&parts);
}

static const char *trampoline_name(MonoProfilerCodeBufferType type)
{
    static const char *const names[] = {
        [MONO_PROFILER_CODE_BUFFER_METHOD_TRAMPOLINE] = "method trampoline",
        [MONO_PROFILER_CODE_BUFFER_UNBOX_TRAMPOLINE] = "unbox trampoline",
        [MONO_PROFILER_CODE_BUFFER_IMT_TRAMPOLINE] = "interface dispatch trampoline",
        [MONO_PROFILER_CODE_BUFFER_GENERICS_TRAMPOLINE] = "generics trampoline",
        [MONO_PROFILER_CODE_BUFFER_SPECIFIC_TRAMPOLINE] = "specific trampoline",
        [MONO_PROFILER_CODE_BUFFER_HELPER] = "helper trampoline",
        [MONO_PROFILER_CODE_BUFFER_MONITOR] = "monitor trampoline",
        [MONO_PROFILER_CODE_BUFFER_DELEGATE_INVOKE] = "delegate invoke trampoline",
        [MONO_PROFILER_CODE_BUFFER_EXCEPTION_HANDLING] = "exception trampoline",
    };
    return type < sizeof names / sizeof *names && names[type] ? names[type] : "trampoline";
}

static void on_code_buffer(MonoProfiler *profiler, const mono_byte *code, uint64_t size,
                           MonoProfilerCodeBufferType type, const void *detail)
{
    if (type == MONO_PROFILER_CODE_BUFFER_METHOD || !size || !spool_is_open())
        return;
    /* Only this type's detail is a string: what the trampoline is for. */
    bool has_purpose = type == MONO_PROFILER_CODE_BUFFER_SPECIFIC_TRAMPOLINE && detail;
    char *name = has_purpose ? joined(detail, " ", "trampoline") : NULL;
    struct scratch body = {0};
    spool_begin_load(&body, &(struct spool_load){.address = (uintptr_t)code, .size = size},
                     name ? name : trampoline_name(type), "", PRODUCER_STUB);
    spool_send(SPOOL_LOAD, spool_now(), &body);
    free(name);
}

static void on_method_free(MonoProfiler *profiler, MonoMethod *method)
{
    /* Mono has freed the code already, and another thread may have new code there, so an unload could hit that. */
    exchange_sent(method, 0);
}

/* The domain's methods and their code are freed, and both addresses may come again. */
static void on_domain_unloaded(MonoProfiler *profiler, MonoDomain *domain)
{
    pthread_mutex_lock(&sent_lock);
    table_free(&sent);
    pthread_mutex_unlock(&sent_lock);
}

void code_listen(MonoProfilerHandle handle)
{
    mono_profiler_set_jit_code_buffer_callback(handle, on_code_buffer);
    mono_profiler_set_method_free_callback(handle, on_method_free);
    mono_profiler_set_domain_unloaded_callback(handle, on_domain_unloaded);
}
