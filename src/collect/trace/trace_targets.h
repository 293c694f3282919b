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
    /* This becomes readable once the process has ended. It is negative if the process had ended when we heard of it. */
    int end_fd;
    bool has_ended, awaits_program;
    uint64_t forked_at; /* This is 0 after an exec. */
    descriptors links;
    /* There is a time for each of the selection's wanted files, which is TIME_NEVER if attaching failed. */
    VECTOR(uint64_t) attached_at;
    VECTOR(struct trace_mapping) mappings;
};

/* Set `selection`, and leave the rest as zeros. */
struct trace_targets {
    struct trace_selection *selection;
    struct trace_detacher detacher;
    VECTOR(struct trace_target *) all;
    struct map programs;         /* These are the programs whose likely libraries have been added. */
    bool has_lost_watch;         /* The user has been told of a process that can no longer be watched. */
    struct error *first_failure; /* This is the first failure to attach a probe. */
    struct {
        uint64_t count, longest;
        uint32_t pid; /* The pid and the path are those of the longest gap. */
        const char *path;
    } gaps;
};

/* Adds a process that was there before the trace. With `is_running`, the files that it has mapped are added too. */
void trace_targets_add(struct trace_targets *targets, uint32_t pid, bool is_running);

/* Takes a fork, an exec, a mapping or a loss that the watch has seen. */
void trace_targets_apply(struct trace_targets *targets, const struct perf_record *change);

/* Gives each process the probes that it lacks. */
void trace_targets_attach(struct trace_targets *targets);

/* Detaches from the processes that are marked as ended, and forgets them. */
void trace_targets_remove_ended(struct trace_targets *targets);

/* Detaches from all processes, waits for that, and adds a message about the gaps. */
void trace_targets_close(struct trace_targets *targets);
