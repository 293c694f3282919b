#include "formats/probe_providers.h"

#include "base/text.h"

static const struct probe_provider providers[] = {
    {.name = "mono",
     .program = "mono",
     .advice = "Mono has probes only with hotasm's module: start it under hotasm, or with --profile=hotasm"},
    {.name = "hotspot",
     .program = "java",
     .advice = "a JVM has probes only if it was built with --enable-dtrace, as Debian's and Temurin's are"},
    {.name = "python",
     .program = "python3",
     .advice = "Python has probes only if it was built with --with-dtrace, as Debian's is"},
};

#define MONO_METHOD "str class, str method, str signature"
#define JAVA_METHOD "strn class, strn method, strn signature"
#define JAVA_MONITOR "int thread, ptr monitor, strn class"

/* The first row that fits wins. */
static const struct {
    const char *glob, *types;
} signatures[] = {
    {.glob = "mono:method-compile-begin", .types = MONO_METHOD},
    {.glob = "mono:method-compile-end", .types = MONO_METHOD ", int success"},
    {.glob = "mono:gc-begin", .types = "int generation"},
    {.glob = "mono:gc-end", .types = "int generation"},
    {.glob = "mono:gc-world-restart-*", .types = "int generation"},
    {.glob = "mono:gc-finalize-invoke", .types = "ptr object, int size, str namespace, str class"},
    {.glob = "mono:gc-*-obj-alloc*", .types = "ptr object, int size, str namespace, str class"},

    {.glob = "hotspot:class-initialization-*", .types = "strn class, ptr loader, int thread_type"},
    {.glob = "hotspot:class-initialization-*", .types = "strn class, ptr loader, int thread_type, int waited"},
    {.glob = "hotspot:class-*loaded", .types = "strn class, ptr loader, int shared"},
    {.glob = "hotspot:compiled-method-load", .types = JAVA_METHOD ", ptr code, int size"},
    {.glob = "hotspot:compiled-method-unload", .types = JAVA_METHOD},
    {.glob = "hotspot:gc-begin", .types = "int full"},
    {.glob = "hotspot:mem-pool-gc-*",
     .types = "strn manager, strn pool, int initial, int used, int committed, int maximum"},
    {.glob = "hotspot:method-compile-begin", .types = "strn compiler, " JAVA_METHOD},
    {.glob = "hotspot:method-compile-end", .types = "strn compiler, " JAVA_METHOD ", int success"},
    {.glob = "hotspot:method-entry", .types = "int thread, " JAVA_METHOD},
    {.glob = "hotspot:method-return", .types = "int thread, " JAVA_METHOD},
    {.glob = "hotspot:monitor-wait", .types = JAVA_MONITOR ", int timeout"},
    {.glob = "hotspot:monitor-*", .types = JAVA_MONITOR},
    {.glob = "hotspot:object-alloc", .types = "int thread, strn class, int size"},
    {.glob = "hotspot:thread-park-begin", .types = "ptr parker, int absolute, int time"},
    {.glob = "hotspot:thread-*park*", .types = "ptr parker"},
    {.glob = "hotspot:thread-sleep-begin", .types = "int time"},
    {.glob = "hotspot:thread-sleep-end", .types = "int interrupted"},
    {.glob = "hotspot:thread-st*", .types = "strn name, int thread, int tid, int daemon"},
    {.glob = "hotspot:vmops-*", .types = "strn operation, int mode"},

    {.glob = "python:function-*", .types = "str file, str function, int line"},
    {.glob = "python:line", .types = "str file, str function, int line"},
    {.glob = "python:gc-start", .types = "int generation"},
    {.glob = "python:gc-done", .types = "int collected"},
    {.glob = "python:import-find-load-start", .types = "str module"},
    {.glob = "python:import-find-load-done", .types = "str module, int found"},
    {.glob = "python:audit", .types = "str event, ptr arguments"},
};

const struct probe_provider *probe_provider_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(providers); i++)
        if (text_equal(name, providers[i].name))
            return &providers[i];
    return NULL;
}

struct probe_types probe_known_types(const char *probe, size_t argument_count, struct arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (!text_matches(signatures[i].glob, probe))
            continue;
        struct probe_types types;
        error_free(probe_types_parse(signatures[i].types, arena, &types));
        size_t taken = types.count;
        for (size_t type = 0; type < types.count; type++)
            taken += types.items[type] == TYPE_COUNTED_STRING;
        if (taken == argument_count)
            return types;
    }
    return (struct probe_types){0};
}
