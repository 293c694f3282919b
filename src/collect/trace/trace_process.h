/* What a trace needs to know of a running process. */
#pragma once

#include "collect/os/process.h"
#include "collect/trace/trace_files.h"

/* Returns a descriptor that becomes readable when all the process's threads have ended, or -1 and errno. */
int trace_process_open(uint32_t pid);

/* Appends the children of all the process's threads. */
void trace_process_children(uint32_t pid, thread_list *children);

/* Adds the files that it has mapped now to `files`, and those with probes to `mapped` too. */
void trace_process_files(uint32_t pid, struct trace_files *files, trace_file_list *mapped);
