/*
 * The traced processes. Each gets the probes of every wanted file, mapped or not, since a probe that is in place
 * before its file is mapped misses nothing. Where one came later than its file, that gap is counted.
 */
#pragma once

#include "collect/trace/trace_detacher.h"
#include "collect/trace/trace_selection.h"
#include "formats/perf_record.h"

struct trace_mapping {
    struct trace_file *file;
    uint64_t since;
};

struct trace_target {
    uint32_t pid;
    int end_fd; /* Readable once it has ended; negative if it had when we heard of it. */
    bool has_ended, awaits_program;
    uint64_t forked_at; /* 0 after an exec. */
    descriptors links;
    VECTOR(uint64_t) attached_at; /* By the selection's wanted files; TIME_NEVER where it failed. */
    VECTOR(struct trace_mapping) mappings;
};

/* Start with all zeros but for the selection. */
struct trace_targets {
    struct trace_selection *selection;
    struct trace_detacher detacher;
    VECTOR(struct trace_target *) all;
    struct map programs;         /* Those whose likely libraries have been added. */
    struct error *first_failure; /* To attach. */
    struct {
        uint64_t count, longest;
        uint32_t pid; /* These two are of the longest. */
        const char *path;
    } gaps;
};

/* One that was there before the trace. With `is_running`, what it has mapped is looked into. */
void trace_targets_add(struct trace_targets *targets, uint32_t pid, bool is_running);

void trace_targets_apply(struct trace_targets *targets, const struct perf_record *change);

/* Gives each process the probes that it lacks. */
void trace_targets_attach(struct trace_targets *targets);

/* Detaches from those that are marked as ended. */
void trace_targets_remove_ended(struct trace_targets *targets);

/* Detaches from all, waits for that, and gives notice of the gaps. */
void trace_targets_close(struct trace_targets *targets);
