/*
 * Opens the perf events and rings of one run. Each CPU has one ring, which takes all the events that this CPU has. The
 * samples that are taken at switches may be far more, and so have a second ring.
 *
 * That takes descriptors for each thread on each CPU. Where an attach cannot have so many, each thread has the rings
 * instead. Its events then follow it to any CPU, but the kernel cannot pass them on to new threads.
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

enum descriptor_role {
    ROLE_SAMPLES,
    ROLE_SWITCH_RECORDS,
    ROLE_SWITCH_SAMPLES,
    ROLE_LOOK_AHEAD,
    ROLE_MAPPINGS, /* It stands in on a CPU that has none of the events. */
    ROLE_CLOCK, /* It counts the CPU time in which hardware events should have been running, and writes no records. */
};

/* The kernel writes these in this order. */
struct counter_reading {
    uint64_t count, running, lost;
};

/* Unless the samples have enough of the stack themselves, look-ahead has an event of its own, with this period. */
#define LOOK_AHEAD_PERIOD (29 * MILLISECOND)

struct perf_descriptor {
    int fd;
    enum descriptor_role role;
    uint16_t event_id; /* This is the index of its sampled_event. */
    size_t buffer_index;
    uint64_t kernel_id, sample_type;
    struct counter_reading last_reading;
    uint64_t recorded_losses; /* So much of `last_reading.lost` has been passed on. */
};

/* A ring of one CPU, or of one thread. */
struct perf_buffer {
    int cpu;      /* This is -1 in a thread's ring. */
    pid_t thread; /* This is 0 in a CPU's ring, and in one that is free for another thread. */
    int ring_fd;
    bool is_for_switch_samples;
    uint64_t hung_up_at;      /* It was first found to have no task left at this time. Otherwise this is 0. */
    uint64_t delivered_at;    /* This is the time of its last record that was delivered. */
    bool may_have_overflowed; /* This is cleared once all the ring's losses have been recorded. */
    bool is_spent;            /* Its thread has ended, and all its records have been delivered. */
    struct perf_ring ring;
};

/* All zeros is a setup with nothing open. */
struct perf_setup {
    struct event_set events;
    VECTOR(struct sampled_event) sampled_events;
    VECTOR(struct perf_descriptor) descriptors;
    VECTOR(struct perf_buffer) buffers;
    struct map descriptors_by_id; /* It has each index plus 1. */
    size_t ring_size;
    unsigned default_level; /* The caller may set this, for events whose modifiers ask for no precision. */
    uint64_t frequency;
    uint64_t register_mask;
    uint32_t stack_size; /* A sample has room for this much of the stack. */
    bool at_exec, with_stacks, may_have_missed_threads;
    bool is_by_thread, has_hardware_event;
    bool has_switch_records, has_switch_samples;
    bool wants_look_ahead_event, has_look_ahead_event;
};

/*
 * Opens the events in all the target's threads, and maps the rings. The caller closes the setup, even after an error.
 */
struct error *perf_setup_open(struct perf_setup *setup, const struct sampling *sampling, const struct target *target);

/* Opens the events and rings of one more thread, in a setup that is by thread. Returns false if it could not. */
bool perf_setup_add_thread(struct perf_setup *setup, pid_t thread);

bool perf_setup_has_thread(const struct perf_setup *setup, pid_t thread);

/* Closes the rings that are spent, with their events. */
void perf_setup_close_spent(struct perf_setup *setup);

/* Returns the descriptor with this id of the kernel's, or else one that has only the fields of all events. */
const struct perf_descriptor *perf_setup_find(const struct perf_setup *setup, uint64_t kernel_id);

/* Returns how long a thread that runs all the time takes to fill a ring. */
uint64_t perf_setup_fill_time(const struct perf_setup *setup);

/* Switches the events of one role on or off, in all threads. */
void perf_setup_enable(const struct perf_setup *setup, enum descriptor_role role, bool is_on);

void perf_setup_close(struct perf_setup *setup);
