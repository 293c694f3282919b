/*
 * All of one recording but its samples, read in a first pass so that the order of its records does not matter. It knows
 * of no selection, so any number of profiles can be selected from it.
 */
#pragma once

#include "profile/load/span_index.h"
#include "profile/model/recording_facts.h"
#include "profile/model/recording_store.h"
#include "recording/reader.h"

struct stored_code {
    struct code_record record;
    struct code_bytes_record bytes;
    struct bytes lines, remarks, kept_calls;
    const char *why_no_lines;
    uint64_t unload_time;
    size_t index; /* This is its index in `codes`. */
};

struct stored_module {
    struct module_record record;
    struct span_index functions; /* They are indexed by file offset. */
};

/* All zeros is none. Its bytes and strings are in the store, where strings are interned and so NULL if empty. */
struct loaded_recording {
    const char *name; /* Messages call it by this name. */
    /* Records of samples and waits are kept, still encoded, unless they are many. Then each pass reads them again. */
    struct reader *reader;
    struct buffer kept_samples;
    bool rereads_samples;
    struct recording_store *store;
    struct run_properties properties;
    uint64_t look_ahead_time;
    uint64_t stack_depth; /* The sampler takes at most this many frames. It is 0 if not known. */
    VECTOR(struct event_record) events;
    VECTOR(struct fork_record) forks;
    VECTOR(struct exec_record) execs;
    VECTOR(struct thread_name_record) thread_names;
    VECTOR(struct mapping_record) mappings;
    VECTOR(struct stored_code *) codes;
    VECTOR(struct loss_record) losses;
    VECTOR(struct counter_record) counters;
    VECTOR(struct monitor_record) monitors; /* They are in order of thread, then time. */
    VECTOR(struct thread_times_record) thread_times;
    VECTOR(struct walk_record) walks;
    VECTOR(struct progress_record) progress;
    VECTOR(struct name_record) names; /* They are in order of id. */
    VECTOR(struct mark_record) marks; /* They are in order of time. */
    VECTOR(struct activity_record) activities;
    VECTOR(struct deoptimisation_record) deoptimisations;
    VECTOR(struct refusal_record) refusals;
    VECTOR(struct diagnostic_record) diagnostics;
    struct map codes_by_id, modules_by_id, runtimes_by_pid;
    struct cpu_time_record cpu_time;
    struct unreached_time_record unreached[UNREACHED_CAUSE_COUNT];
    struct damage damage;
    struct run_ending ending;
    uint64_t start, delay, end; /* `end` is 0 in a truncated recording. */
};

/* Loads a file, or standard input for "-". `path` must outlive the result. Free that after an error too. */
struct error *recording_load(const char *path, struct recording_store *store, struct loaded_recording *recording);

/* Does the same for a reader that is open already, and takes the reader over. */
struct error *recording_load_from(struct reader *reader, const char *name, struct recording_store *store,
                                  struct loaded_recording *recording);

/* Steps through a recording's records of samples and of waits. Only one pass may be under way at a time. */
struct sample_pass {
    struct reader *reader;
    struct cursor kept;
};

struct sample_pass sample_pass_start(const struct loaded_recording *recording);

/* The record is valid until the next call. Returns false at the end. */
bool sample_pass_next(struct sample_pass *pass, struct record *record);

/* Returns NULL if the recording has no module with this id. */
struct stored_module *loaded_recording_module(const struct loaded_recording *recording, uint64_t id);

/* Returns NULL if the recording has no name with this id. */
const char *loaded_recording_name(const struct loaded_recording *recording, uint64_t id);

void loaded_recording_free(struct loaded_recording *recording);
