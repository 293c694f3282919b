/* One import, as the importers see it: the recording that is being written, and what its files tell each other. */
#pragma once

#include "base/arena.h"
#include "base/range_map.h"
#include "formats/perf_header.h"
#include "import/common/import_options.h"
#include "recording/writer.h"

/* Where a file has no pids, all its samples are in this process. */
enum { PID_UNKNOWN = 0 };

struct imported_process {
    uint32_t pid;
    uint64_t last_exec;               /* Or its fork; 0 if neither was seen. */
    uint64_t began;                   /* The same, for the last of its programs that ran generated code. */
    uint64_t loose_samples;           /* Those outside any file of native code. */
    struct map loose_addresses;       /* Theirs, and their callers'. */
    struct range_map code_by_address; /* To struct imported_code. */
    uint64_t jitdump_mapped_at;       /* 0 if that was not seen. */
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
    bool has_code_files;      /* The command line names some. */
    const char *architecture; /* NULL while no file has told. */
    bool has_command;
    bool clock_is_monotonic; /* Set by a file whose samples are known to be on CLOCK_MONOTONIC, as jitdumps are. */
    struct cycle_clock cycle_clock;
    uint64_t first_time, last_time; /* Of the samples. */
    uint64_t code_count;
    VECTOR(struct event_record) events;
    bool has_too_many_events;
    VECTOR(struct imported_process *) processes;
    struct map processes_by_pid;
    VECTOR(struct found_file) found_files;
    struct named_frames *named_frames;
    struct native_code *native_code; /* This is NULL unless a file has mappings. */
    /* Appends the name of an address in native code, if the mappings of an imported file lead to one. */
    void (*name_native_address)(const struct import *import, uint32_t pid, uint64_t address, struct buffer *out);
};

/* Keeps a diagnostic in the recording, and tells the user now. */
void import_diagnose(struct import *import, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Takes any system's name for it. It is an error if another file has given another. */
struct error *import_set_architecture(struct import *import, const char *name);

/* What the report says that it is a profile of. The first counts; without one, it is the files' names. */
void import_set_command(struct import *import, const char *command);

/* Gives the id of the event with this name and PMU, which it adds if it is new. False if there are too many. */
bool import_event(struct import *import, struct event_record event, uint16_t *id);

NEVER_NULL struct imported_process *import_process(struct import *import, uint32_t pid);

/* Whatever writes a sample says so here, and says which of its addresses lie outside native files. */
void import_note_time(struct import *import, uint64_t time);
void import_note_loose_address(struct import *import, uint32_t pid, uint64_t address, bool is_sampled);

void import_free(struct import *import);
