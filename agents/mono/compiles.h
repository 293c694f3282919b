/* Turns Mono's JIT events into one begin and one end for each real compile, for the probes and the recording. */
#pragma once

#include <mono/metadata/profiler.h>

void compiles_listen(MonoProfilerHandle handle);

/* For a recording: keeps the static constructors that the JIT runs out of its time. */
void compiles_time(MonoProfilerHandle handle);
