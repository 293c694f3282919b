/* Sends Mono's methods and trampolines to the collector. */
#pragma once

#include <mono/metadata/profiler.h>

void code_listen(MonoProfilerHandle handle);

/* Sends a method that was compiled or loaded from an AOT image. A repeat is ignored. */
void code_send_method(MonoJitInfo *code);
