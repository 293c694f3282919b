/*
 * DTrace gives only addresses. So each sampled process is scanned, while it lives, for its mappings and its threads'
 * names. That happens often at first, and whenever a sample falls outside the mappings of the last scan.
 */
#pragma once

#include "collect/sample/sampler.h"

/* Set `sink`, and leave the rest as zeros. */
struct dtrace_processes {
    const struct sample_sink *sink;
    struct map by_pid;
    VECTOR(struct watched_process *) all;
    uint64_t missed;    /* This counts samples in processes that could not be scanned in time, or at all. */
    uint64_t ambiguous; /* This counts samples at addresses where one file replaced another between two scans. */
    uint32_t ended_restricted_pid;
};

/* Scans a process now, without waiting for its first sample. */
void dtrace_processes_watch(struct dtrace_processes *processes, uint32_t pid);

/* Gives capture what it needs for a sample, before that is delivered. */
void dtrace_processes_prepare_for(struct dtrace_processes *processes, const struct sample *sample);

/* Scans again the processes that are just starting, and forgets those that ended before `horizon`. */
void dtrace_processes_update(struct dtrace_processes *processes, uint64_t horizon);

bool dtrace_processes_any_alive(const struct dtrace_processes *processes);

/* Returns the pid of a process that the system kept even root out of when it was last seen, or 0. */
uint32_t dtrace_processes_find_restricted(const struct dtrace_processes *processes);

void dtrace_processes_free(struct dtrace_processes *processes);
