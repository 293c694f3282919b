/* Finds the probes for --list. It needs no privilege. */
#pragma once

#include "collect/trace/trace_files.h"

/* Adds to `files` the probes of a program or a library, and of what it is likely to load. */
struct error *trace_list_file(const char *name, struct trace_files *files);

/* Adds to `files` the probes of the files that a running process has mapped. */
struct error *trace_list_process(uint32_t pid, struct trace_files *files);
