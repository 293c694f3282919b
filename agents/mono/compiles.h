/* Turns Mono's JIT events into one begin and one end for each real compile, for the probes and the recording. */
#pragma once

#include <mono/metadata/profiler.h>

/* Costs next to nothing until a compile probe is switched on. */
void compiles_prepare(MonoProfilerHandle handle);

/* Also sends each method, and each compile's time less that of the static constructors that it ran. */
void compiles_record(void);
