/* Hears of each fork, exec and executable mapping in some threads, and in all that they start. */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "collect/events/perf_ring.h"
#include "formats/perf_record.h"

typedef VECTOR(struct perf_record) trace_changes;

struct trace_watch_ring {
    int cpu, fd; /* The descriptor becomes readable when there are changes. */
    struct perf_ring ring;
};

/* All zeros is closed. */
struct trace_watch {
    VECTOR(struct trace_watch_ring) rings;
    VECTOR(int) events;
    struct buffer taken;
};

struct error *trace_watch_open(struct trace_watch *watch);

/* Returns 0 or an errno. */
int trace_watch_add(struct trace_watch *watch, uint32_t thread);

/* In order of time. They are valid until the next call. */
void trace_watch_take(struct trace_watch *watch, trace_changes *changes);

void trace_watch_close(struct trace_watch *watch);
