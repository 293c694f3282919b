/* One import, as the importers see it: the recording that is being written, and what its files tell each other. */
#pragma once

#include "base/arena.h"
#include "base/range_map.h"
#include "formats/perf_header.h"
#include "import/common/import_options.h"
#include "import/common/sample_overlap.h"
#include "recording/writer.h"

/* Where a file has no pids, all its samples are in this process. */
enum { PID_UNKNOWN = 0 };

/* A program that a process descends from by forks alone, and so may have generated code from. */
struct imported_ancestor {
    struct imported_process *process;
    uint64_t began; /* This was the process's `last_exec` at the fork. */
    const struct imported_ancestor *parent;
};

struct imported_process {
    uint32_t pid;
    const struct imported_ancestor *parent; /* This is NULL once it has called exec. */
    uint64_t last_exec;               /* This is the time of its last exec or its fork, or 0 if neither was seen. */
    uint64_t began;                   /* This is that time for the last of its programs that ran generated code. */
    uint64_t fileless_samples;        /* This counts the samples outside any file of native code. */
    struct map fileless_addresses;    /* These are the addresses of such samples and callers, also in its heirs. */
    struct range_map code_by_address; /* The values are struct imported_code. */
    uint64_t jitdump_mapped_at;       /* This is 0 if the mapping was not seen. */
};

/* A file that another has led to. */
struct found_file {
    const char *path;
    uint32_t pid;
};

struct import {
    const struct import_options *options;
    struct writer *writer;
    struct arena arena;
    bool has_code_files;      /* The command line names files that describe code. */
    const char *architecture; /* This is NULL until a file gives it. */
    bool has_command;
    /* This is set by a file whose samples are known to be on CLOCK_MONOTONIC, as jitdumps are. */
    bool clock_is_monotonic;
    struct cycle_clock cycle_clock;
    uint64_t first_time, last_time; /* These are the times of the first and the last sample. */
    struct sample_overlap overlap;
    uint64_t code_count;
    VECTOR(struct event_record) events;
    bool has_too_many_events;
    VECTOR(struct imported_process *) processes;
    struct map processes_by_pid;
    VECTOR(struct found_file) found_files;
    struct debug_servers *debug_servers; /* This is NULL unless the user asked for them. */
    struct named_frames *named_frames;
    struct native_code *native_code; /* This is NULL unless a file has mappings. */
    /* Appends the name of an address in native code, if the mappings of an imported file lead to one. */
    void (*name_native_address)(const struct import *import, uint32_t pid, uint64_t address, struct buffer *out);
};

/* Keeps a diagnostic in the recording, and tells the user now. */
void import_diagnose(struct import *import, enum diagnostic_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Sets the architecture, by any system's name for it. It is an error if another file has given a different one. */
struct error *import_set_architecture(struct import *import, const char *name);

/* Sets the command that the report names. Only the first call counts; without one, the files' names stand in. */
void import_set_command(struct import *import, const char *command);

/*
 * Gives the id of the event with this name and PMU, and adds the event if it is new. Returns false if there are too
 * many.
 */
bool import_event(struct import *import, struct event_record event, uint16_t *id);

/* Finds or adds a process, which the import owns. */
NEVER_NULL struct imported_process *import_process(struct import *import, uint32_t pid);

/* These follow the life of a process. */
void import_note_fork(struct import *import, uint32_t pid, uint32_t parent_pid, uint64_t time);
void import_note_exec(struct import *import, uint32_t pid, uint64_t time);

/* An importer calls these for each `count` equal samples, and for each address that lies outside native files. */
void import_note_sample(struct import *import, const struct sample *sample, uint64_t count);
void import_add_fileless_address(struct import *import, uint32_t pid, uint64_t address, bool is_sampled);

void import_free(struct import *import);
