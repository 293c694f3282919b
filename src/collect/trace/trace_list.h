/* Finds the probes for --list. It needs no privilege. */
#pragma once

#include "collect/trace/trace_files.h"

/* Those of a program or a library, and of what it is likely to load. */
struct error *trace_list_file(const char *name, struct trace_files *files);

struct error *trace_list_process(uint32_t pid, struct trace_files *files);
