/* Counts a trace's hits, and pairs them into spans. All zeros but for `top` is an empty summary. */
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
    /* Each span's own time: one that holds others of its kind does not count theirs again. */
    struct durations durations;
    VECTOR(struct trace_span) slowest; /* Slowest first. */
    VECTOR(struct trace_span) failed;  /* The first ones. */
    uint64_t failures;
    uint64_t begins, ends; /* Paired or not. */
    struct map open;       /* By process and thread: the innermost span that has begun. */
};

struct probe_count {
    const char *probe;
    uint64_t hits;
    VECTOR(struct span_kind *) begun, ended;
};

struct trace_summary {
    size_t top; /* How many slowest and failed spans to keep of a kind. */
    uint64_t duration, hits, dropped;
    VECTOR(struct probe_count *) probes;
    VECTOR(struct span_kind *) kinds;
    struct map by_probe;
    struct arena arena;
};

void trace_summary_add(struct trace_summary *summary, const struct probe_hit *hit);

/* Sorts the probes and the kinds, and leaves out the kinds that have no spans. No hit may follow. */
void trace_summary_finish(struct trace_summary *summary, uint64_t duration, uint64_t dropped);

static inline uint64_t span_kind_unpaired(const struct span_kind *kind)
{
    return kind->begins + kind->ends - 2 * kind->durations.count;
}

void trace_summary_free(struct trace_summary *summary);
