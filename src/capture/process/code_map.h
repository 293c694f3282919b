/*
 * What code is where in each process of a run: its mappings of native files, and the code that it has generated.
 * code_map_find is the one query for what lies at an address.
 */
#pragma once

#include "capture/generated/jit_code.h"
#include "capture/java/interpreted_methods.h"
#include "capture/native/module.h"
#include "formats/mapping_event.h"

/* All zeros, but for the writer, is an empty map. It must not be moved once it has a process. */
struct code_map {
    struct writer *writer; /* Generated code is stored here once it has been sampled. */
    struct map processes;
    bool is_past;          /* The run is over, so its pids mean nothing on this machine. */
    const char *past_root; /* If this is not NULL, the debug files of such a run are also looked for under it. */
};

struct mapped_module {
    struct module *module; /* This is NULL for memory that holds no native file. */
    uint64_t bias;         /* An address less this is a file offset. */
    bool is_copy;          /* The process copied the file's code into memory of its own, and so may overwrite it. */
    bool is_inherited;     /* The process has it from its parent, and has not mapped or protected it anew. */
};

struct process_code {
    const struct code_map *map;
    uint32_t pid;
    /* Until it calls exec, a child also runs the code that these processes generated. Its parent comes first. */
    VECTOR(uint32_t) ancestors;
    uint32_t heirs; /* This many processes have it among their ancestors. */
    struct range_map mappings;
    /* These are the files that it has mapped since its exec, even if other memory has taken their place. */
    VECTOR(struct mapped_module) files;
    struct arena arena;
    struct jit_code jit;
    struct code_pages generated_pages;
    struct interpreted_methods java; /* It has no writer unless the process is a JVM with our agent. */
    /* Capture keeps the rest here, so that it goes away with the process. */
    bool main_thread_ended, runs_generated_code, has_interpreted;
    uint64_t gone_at;
    uint64_t searched_at;         /* This is when the system was last asked in vain for one of its mappings. */
    uint64_t undescribed_samples; /* These have come since a copy of a file's code was last found. */
    uint64_t copy_checked_at;
    uint64_t scanned_at; /* This is when a broken stack last made hotasm look for mappings that it does not know. */
    struct map cells_read_at; /* This tells, by address, when code that may be inherited was last read. */
};

enum location_kind {
    LOCATION_UNKNOWN,   /* Nothing is known to be there. */
    LOCATION_NATIVE,    /* A file of native code is mapped there. */
    LOCATION_GENERATED, /* There is executable memory without such a file, or a runtime has described code there. */
    LOCATION_KERNEL,
};

/* The pointers belong to the map, and are valid until it next changes. */
struct code_location {
    enum location_kind kind;
    bool is_mapped; /* A known mapping covers the address. */
    bool is_copy;
    struct module *module; /* This and the offset are set for native code. */
    uint64_t file_offset;
    /* This is the last code that the process described there, if any. It may be inside a file. */
    struct jit_blob *blob;
    /* Outside native code, this is the last code that the nearest of a forked child's ancestors described there. */
    struct jit_blob *ancestor_blob;
};

/* Returns the process, which the map owns. One that is not yet known is added. */
NEVER_NULL struct process_code *code_map_process(struct code_map *map, uint32_t pid);

/* Returns NULL for a process that is not known. */
struct process_code *code_map_known_process(const struct code_map *map, uint32_t pid);

/* Tells what code a thread of this process finds at an address, in this mode. */
struct code_location code_map_find(const struct process_code *process, enum sample_mode mode, uint64_t address);

/* Appends the name of the user code at an address, or nothing if it has none. */
void code_map_name(const struct process_code *process, uint64_t address, struct buffer *out);

/* Replaces whatever was mapped there. `module` is NULL for memory that holds no native file, and stays the caller's. */
void code_map_add_mapping(struct process_code *process, const struct mapping_event *mapping, struct module *module);

/* Only lists a mapping's module among the process's files, which a copy may be from. */
void code_map_add_file(struct process_code *process, const struct mapping_event *mapping, struct module *module);

/* Works like code_map_add_mapping, for memory into which the process has copied a part of a module. */
void code_map_add_copy(struct process_code *process, const struct mapping_event *mapping, struct module *module);

/* Tells whether the process has exactly this mapping of this module already. */
bool code_map_has_mapping(const struct process_code *process, const struct mapping_event *mapping,
                          const struct module *module);

/* Starts a process with its parent's mappings, in place of any earlier process with that pid. */
void code_map_fork(struct code_map *map, uint32_t pid, uint32_t parent_pid, uint64_t time);

/* Drops the mappings and the ancestors. Generated code stays, since that of the new program may have come first. */
void code_map_exec(struct process_code *process);

void code_map_remove_process(struct code_map *map, uint32_t pid);
void code_map_free(struct code_map *map);
