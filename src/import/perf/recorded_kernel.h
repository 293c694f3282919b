/*
 * The kernel that a perf.data was recorded on. Names and code come only from that very build: the running kernel, a
 * vmlinux, or the kallsyms in perf's cache; each moved to where the recorded boot had put it.
 */
#pragma once

#include "import/perf/recorded_files.h"

struct recorded_kernel;

/* Returns a kernel that the caller frees. Nothing is read until the first sample. */
NEVER_NULL struct recorded_kernel *recorded_kernel_new(void);

/* Takes the mapping of the kernel or of a module. It is an error if an earlier file had another kernel or boot. */
struct error *recorded_kernel_map(struct recorded_kernel *kernel, const struct recorded_run *run,
                                  const struct mapping_event *mapping);

/* Takes a function that the kernel made while it ran. */
void recorded_kernel_add_symbol(struct recorded_kernel *kernel, const struct mapping_event *symbol);

/* Stores the function at an address, unless that has been done. */
void recorded_kernel_store_function(struct recorded_kernel *kernel, const struct recorded_run *run, uint64_t address);

/* Stores the lines of all the functions that were stored. */
void recorded_kernel_store_lines(struct recorded_kernel *kernel, struct writer *writer);
void recorded_kernel_free(struct recorded_kernel *kernel);
