/* All of one recording but its samples, read in a first pass so that the order of its records does not matter. */
#pragma once

#include "profile/profile.h"
#include "profile/span_index.h"

struct stored_code {
    struct code_record record;
    struct code_bytes_record bytes;
    struct bytes lines, remarks;
    uint64_t unload_time;
    struct code *code; /* Made when first needed. */
};

struct stored_module {
    struct module_record record;
    struct span_index functions; /* By file offset. */
};

/* Strings and bytes are in the profile's arena. Strings are interned, so NULL where they were empty. */
struct contents {
    const char *command, *architecture, *system, *processor, *sampler, *sampler_reason, *stack_depth, *folder, *date;
    VECTOR(struct event_record) events;
    VECTOR(struct fork_record) forks;
    VECTOR(struct exec_record) execs;
    VECTOR(struct thread_name_record) thread_names;
    VECTOR(struct mapping_record) mappings;
    VECTOR(struct stored_code *) codes;
    VECTOR(struct loss_record) losses;
    VECTOR(struct mark_record) marks;
    VECTOR(struct activity_record) activities;
    struct map codes_by_id, modules_by_id, runtimes_by_pid;
    struct cpu_time_record cpu_time;
    uint64_t start, delay, end; /* `end` is 0 in a truncated recording. */
};

/* Diagnostics and damage go straight into the profile. */
void contents_read(struct contents *contents, struct reader *reader, struct profile *profile);

/* NULL if the recording has none with this id. */
struct stored_module *contents_module(const struct contents *contents, uint64_t id);

void contents_free(struct contents *contents);
