/* Sends the names of managed threads, of which the system knows only the first 15 bytes. */
#pragma once

#include <mono/metadata/profiler.h>

void thread_names_listen(MonoProfilerHandle handle);
