/*
 * DTrace gives only addresses. This looks at each sampled process while it lives, for its mappings and its threads'
 * names: often at first, and whenever a sample falls outside what it has seen.
 */
#pragma once

#include "collect/sample/sampler.h"

/* All zeros but for the sink is empty. */
struct dtrace_processes {
    const struct sample_sink *sink;
    struct map by_pid;
    VECTOR(struct watched_process *) all;
    uint64_t missed;    /* Samples in processes that could not be looked at in time, or at all. */
    uint64_t ambiguous; /* Samples at addresses where one file replaced another, between two looks. */
    uint32_t restricted_pid;
};

/* Looks at a process now, without waiting for its first sample. */
void dtrace_processes_watch(struct dtrace_processes *processes, uint32_t pid);

/* Gives capture what it needs for a sample, before that is delivered. */
void dtrace_processes_prepare_for(struct dtrace_processes *processes, const struct sample *sample);

/* Looks again at those that are just starting, and lets go of those that ended before `horizon`. */
void dtrace_processes_update(struct dtrace_processes *processes, uint64_t horizon);

bool dtrace_processes_any_alive(const struct dtrace_processes *processes);

void dtrace_processes_free(struct dtrace_processes *processes);
