/* What a trace needs to know of a running process. */
#pragma once

#include "collect/trace_files.h"

typedef VECTOR(uint32_t) pid_list;

/* A descriptor that becomes readable when all its threads have ended; -1 and errno if there is no such process. */
int trace_process_open(uint32_t pid);

/* Fails unless it is a process whose mappings we may read. */
struct error *trace_process_check(uint32_t pid);

void trace_process_threads(uint32_t pid, pid_list *threads);
void trace_process_children(uint32_t pid, pid_list *children);

/* Adds the files that it has mapped now to `files`, and those with probes to `mapped` too. */
void trace_process_files(uint32_t pid, struct trace_files *files, trace_file_list *mapped);
