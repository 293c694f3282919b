/* Opens the perf events and rings of one run. Each CPU has one ring, which takes all the events that this CPU has. */
#pragma once

#include "collect/events/event_set.h"
#include "collect/events/perf_open.h"
#include "collect/events/perf_ring.h"
#include "collect/sample/sampler.h"

#define SAMPLE_FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

/* One encoding of one event. Its index is the event's id in the recording. */
struct sampled_event {
    struct perf_request request;
    const struct event_encoding *encoding;
};

struct perf_descriptor {
    int fd;
    uint16_t event_id; /* This is the index of its sampled_event. */
    size_t cpu_index;
    uint64_t kernel_id;
};

struct perf_cpu {
    int number, ring_fd;
    struct perf_ring ring;
};

/* All zeros is a setup with nothing open. */
struct perf_setup {
    struct event_set events;
    VECTOR(struct sampled_event) sampled_events;
    VECTOR(struct perf_descriptor) descriptors;
    VECTOR(struct perf_cpu) cpus;
    uint64_t frequency;
    bool at_exec, with_stacks, may_have_missed_threads;
};

/*
 * Opens the events in all the target's threads, and maps the rings. The caller closes the setup, even after an error.
 */
struct error *perf_setup_open(struct perf_setup *setup, const struct sampling *sampling, const struct target *target);

void perf_setup_close(struct perf_setup *setup);
