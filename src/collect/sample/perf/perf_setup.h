/*
 * Opens the perf events and rings of one run. Each CPU has one ring, which takes all the events that this CPU has. The
 * samples that are taken at switches may be far more, and so have a second ring.
 */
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

enum descriptor_role { ROLE_SAMPLES, ROLE_SWITCH_RECORDS, ROLE_SWITCH_SAMPLES, ROLE_LOOK_AHEAD };

/* Unless the samples have enough of the stack themselves, look-ahead has an event of its own, with this period. */
#define LOOK_AHEAD_PERIOD (29 * MILLISECOND)

struct perf_descriptor {
    int fd;
    enum descriptor_role role;
    uint16_t event_id; /* This is the index of its sampled_event. */
    size_t cpu_index;
    uint64_t kernel_id, sample_type;
};

/* A ring of one CPU. */
struct perf_cpu {
    int number, ring_fd;
    bool is_for_switch_samples;
    struct perf_ring ring;
};

/* All zeros is a setup with nothing open. */
struct perf_setup {
    struct event_set events;
    VECTOR(struct sampled_event) sampled_events;
    VECTOR(struct perf_descriptor) descriptors;
    VECTOR(struct perf_cpu) cpus;
    uint64_t frequency;
    uint64_t register_mask;
    uint32_t stack_size; /* A sample has room for this much of the stack. */
    bool at_exec, with_stacks, may_have_missed_threads;
    bool has_switch_records, has_switch_samples;
    bool wants_look_ahead_event, has_look_ahead_event;
};

/*
 * Opens the events in all the target's threads, and maps the rings. The caller closes the setup, even after an error.
 */
struct error *perf_setup_open(struct perf_setup *setup, const struct sampling *sampling, const struct target *target);

/* Returns how long a thread that runs all the time takes to fill a ring. */
uint64_t perf_setup_fill_time(const struct perf_setup *setup);

/* Switches the events of one role on or off, in all threads. */
void perf_setup_enable(const struct perf_setup *setup, enum descriptor_role role, bool is_on);

void perf_setup_close(struct perf_setup *setup);
