/* Fires the USDT provider "mono". The build picks probes/usdt.c, or probes/absent.c, which does nothing. */
#pragma once

#include <mono/metadata/profiler.h>
#include <stdbool.h>

/* Fires ves-init-begin, and sets the callbacks that only probes need. */
void probes_start(MonoProfilerHandle handle);

bool probes_want_compiles(void);
void probes_compile_begin(MonoMethod *method);
void probes_compile_end(MonoMethod *method, bool succeeded);

/* This is safe while the world is stopped. */
void probes_gc_event(MonoProfilerGCEvent event, int generation);
