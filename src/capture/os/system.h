/* What capture needs from the operating system. What is not in system.c is in each platform's files. */
#pragma once

#include "base/memory.h"
#include "formats/mapping_event.h"

#include <stdbool.h>

typedef void mapping_visitor(void *context, const struct mapping_event *mapping);

/* Visits the executable mappings that a process has now, as if it had made them at `time`. */
void system_visit_mappings(uint32_t pid, uint64_t time, mapping_visitor *visit, void *context);

/* Returns the prefix that makes a path mean what it means to the process. The caller frees it. */
NEVER_NULL char *system_process_root(uint32_t pid);

/* Copies bytes from a running process without stopping it. Returns false unless all of them could be read. */
bool system_read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size);
bool system_process_exists(uint32_t pid);

/* Visits the library that holds `address`, if it is one of macOS's own, which system_visit_mappings leaves out. */
void system_visit_shared_code(uint32_t pid, uint64_t time, uint64_t address, mapping_visitor *visit, void *context);
