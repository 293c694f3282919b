/* Hears of each fork, exec and executable mapping in some threads, and in all that they start. */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "collect/events/perf_ring.h"
#include "formats/perf_queue.h"
#include "formats/perf_record.h"

/* Receives a fork, an exec, a mapping or a loss. The record is valid only during the call. */
typedef void trace_change_visitor(void *context, const struct perf_record *change);

struct trace_watch_ring {
    int cpu, fd; /* The descriptor becomes readable when there are changes. */
    struct perf_ring ring;
};

/* All zeros is a closed watch. */
struct trace_watch {
    VECTOR(struct trace_watch_ring) rings;
    VECTOR(int) events;
    struct perf_queue queue;
};

/* Opens a ring for each CPU. The caller closes the watch, even after an error. */
struct error *trace_watch_open(struct trace_watch *watch);

/* Watches a thread and all that it starts. Returns 0 or an errno. */
int trace_watch_add(struct trace_watch *watch, uint32_t thread);

/* Visits the changes since the last call, in order of time. */
void trace_watch_drain(struct trace_watch *watch, trace_change_visitor *visit, void *context);

void trace_watch_close(struct trace_watch *watch);
