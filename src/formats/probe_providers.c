#include "formats/probe_providers.h"

#include "base/text.h"

static const struct probe_provider providers[] = {
    {"mono", "mono", "Mono has probes only with hotasm's module: start it under hotasm, or with --profile=hotasm"},
    {"hotspot", "java", "a JVM has probes only if it was built with --enable-dtrace, as Debian's and Temurin's are"},
    {"python", "python3", "Python has probes only if it was built with --with-dtrace, as Debian's is"},
};

#define MONO_METHOD "str class, str method, str signature"
#define JAVA_METHOD "strn class, strn method, strn signature"
#define JAVA_MONITOR "int thread, ptr monitor, strn class"

/* The first row that fits wins. */
static const struct {
    const char *glob, *types;
} signatures[] = {
    {"mono:method-compile-begin", MONO_METHOD},
    {"mono:method-compile-end", MONO_METHOD ", int success"},
    {"mono:gc-begin", "int generation"},
    {"mono:gc-end", "int generation"},
    {"mono:gc-world-restart-*", "int generation"},
    {"mono:gc-finalize-invoke", "ptr object, int size, str namespace, str class"},
    {"mono:gc-*-obj-alloc*", "ptr object, int size, str namespace, str class"},

    {"hotspot:class-initialization-*", "strn class, ptr loader, int thread_type"},
    {"hotspot:class-initialization-*", "strn class, ptr loader, int thread_type, int waited"},
    {"hotspot:class-*loaded", "strn class, ptr loader, int shared"},
    {"hotspot:compiled-method-load", JAVA_METHOD ", ptr code, int size"},
    {"hotspot:compiled-method-unload", JAVA_METHOD},
    {"hotspot:gc-begin", "int full"},
    {"hotspot:mem-pool-gc-*", "strn manager, strn pool, int initial, int used, int committed, int maximum"},
    {"hotspot:method-compile-begin", "strn compiler, " JAVA_METHOD},
    {"hotspot:method-compile-end", "strn compiler, " JAVA_METHOD ", int success"},
    {"hotspot:method-entry", "int thread, " JAVA_METHOD},
    {"hotspot:method-return", "int thread, " JAVA_METHOD},
    {"hotspot:monitor-wait", JAVA_MONITOR ", int timeout"},
    {"hotspot:monitor-*", JAVA_MONITOR},
    {"hotspot:object-alloc", "int thread, strn class, int size"},
    {"hotspot:thread-park-begin", "ptr parker, int absolute, int time"},
    {"hotspot:thread-*park*", "ptr parker"},
    {"hotspot:thread-sleep-begin", "int time"},
    {"hotspot:thread-sleep-end", "int interrupted"},
    {"hotspot:thread-st*", "strn name, int thread, int tid, int daemon"},
    {"hotspot:vmops-*", "strn operation, int mode"},

    {"python:function-*", "str file, str function, int line"},
    {"python:line", "str file, str function, int line"},
    {"python:gc-start", "int generation"},
    {"python:gc-done", "int collected"},
    {"python:import-find-load-start", "str module"},
    {"python:import-find-load-done", "str module, int found"},
    {"python:audit", "str event, ptr arguments"},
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
