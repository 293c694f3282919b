#include "mono/probes.h"

void probes_start(MonoProfilerHandle handle)
{
}

bool probes_want_compiles(void)
{
    return false;
}

void probes_compile_begin(MonoMethod *method)
{
}

void probes_compile_end(MonoMethod *method, bool succeeded)
{
}

void probes_gc_event(MonoProfilerGCEvent event, int generation)
{
}
