/* The files that a trace has looked into, and the probes that they have. */
#pragma once

#include "capture/elf/elf_probes.h"
#include "collect/trace/trace_kernel.h"

struct trace_file {
    const char *path;
    int fd; /* The file stays open, so that the probes go into this very file, whatever becomes of its path. */
    probe_sites sites;
    VECTOR(struct trace_uprobe) uprobes; /* These are the sites that were asked for. */
    bool was_mapped, has_failed;
};

typedef VECTOR(struct trace_file *) trace_file_list;

/* All zeros is an empty set. */
struct trace_files {
    trace_file_list with_probes;
    struct map by_identity;
    struct arena arena;
};

/* Returns the set's entry for a file, and adds one if need be. Returns NULL if the file is NULL or has no probes. */
struct trace_file *trace_files_add(struct trace_files *files, const struct elf_file *file, const char *path);

/* Adds a program or a library, and all that it is likely to load. */
void trace_files_add_likely(struct trace_files *files, const char *name);

typedef VECTOR(struct probe_description) probe_descriptions;

/* Appends a description of each probe of each file, and sorts them by name. The strings belong to `files`. */
void trace_files_describe(struct trace_files *files, probe_descriptions *descriptions);

void trace_files_free(struct trace_files *files);
