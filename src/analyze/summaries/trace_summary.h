/* Counts a trace's hits, and pairs them into spans. To start a summary, set `top` and zero the rest. */
#pragma once

#include "analyze/summaries/durations.h"
#include "analyze/summaries/span_rules.h"

struct trace_span {
    uint64_t duration;
    uint32_t pid, tid;
    char *label;
};

struct span_kind {
    struct span_rule rule;
    /* These are the spans' own times: a span that holds others of its kind does not count their time again. */
    struct durations durations;
    VECTOR(struct trace_span) slowest; /* The slowest comes first. */
    VECTOR(struct trace_span) failed;  /* These are the first spans that failed. */
    uint64_t failures;
    uint64_t begins, ends; /* These count all hits, whether paired or not. */
    struct map open;       /* This maps a process and a thread to the innermost span that has begun there. */
};

struct probe_count {
    const char *probe;
    uint64_t hits;
    VECTOR(struct span_kind *) begun, ended;
};

struct trace_summary {
    size_t top; /* This many of the slowest spans, and of the failed ones, are kept of each kind. */
    uint64_t duration, hits, dropped;
    VECTOR(struct probe_count *) probes;
    VECTOR(struct span_kind *) kinds;
    struct map by_probe;
    struct arena arena;
};

/* Adds the next hit, and copies what it keeps of it. */
void trace_summary_add(struct trace_summary *summary, const struct probe_hit *hit);

/* Sorts the probes and the kinds, and leaves out the kinds that have no spans. No hit may follow. */
void trace_summary_finish(struct trace_summary *summary, uint64_t duration, uint64_t dropped);

/* Returns the number of begins and ends whose other half was not seen. */
static inline uint64_t span_kind_unpaired(const struct span_kind *kind)
{
    return kind->begins + kind->ends - 2 * kind->durations.count;
}

void trace_summary_free(struct trace_summary *summary);
