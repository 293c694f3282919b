/* What capture needs from the operating system. What is not in system.c is in each platform's files. */
#pragma once

#include "base/memory.h"
#include "formats/mapping_event.h"

#include <stdbool.h>

typedef void mapping_visitor(void *context, const struct mapping_event *mapping);

/* Visits the executable mappings that a process has now, as if it had made them at `time`. */
void system_visit_mappings(uint32_t pid, uint64_t time, mapping_visitor *visit, void *context);

/* What to put before a path to see it as the process does. */
NEVER_NULL char *system_process_root(uint32_t pid);

bool system_read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size);
bool system_process_exists(uint32_t pid);

/* Visits the library that holds `address`, if that is one which system_visit_mappings leaves out: macOS's own. */
void system_visit_shared_code(uint32_t pid, uint64_t time, uint64_t address, mapping_visitor *visit, void *context);
