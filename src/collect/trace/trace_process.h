/* What a trace needs to know of a running process. */
#pragma once

#include "collect/os/process.h"
#include "collect/trace/trace_files.h"

/* A descriptor that becomes readable when all its threads have ended; -1 and errno if there is no such process. */
int trace_process_open(uint32_t pid);

void trace_process_children(uint32_t pid, thread_list *children);

/* Adds the files that it has mapped now to `files`, and those with probes to `mapped` too. */
void trace_process_files(uint32_t pid, struct trace_files *files, trace_file_list *mapped);
