/* Call stacks for the perf sampler: what to ask of the kernel, and how to read what it gives. */
#pragma once

#include "collect/sample/perf/stack_repair.h"
#include "recording/writer.h"

#include <linux/perf_event.h>

/* What a stack adds to a sample in the ring, roughly. */
enum { PERF_STACK_SIZE = 2560 };

struct perf_stacks {
    address_vector chain;
    struct stack_repair repair;
};

void perf_stacks_request(struct perf_event_attr *attributes);

struct perf_stacks perf_stacks_open(struct writer *writer);

/* `record` was parsed from `bytes`. Its sample's callers are valid until the next call. */
void perf_stacks_read(struct perf_stacks *stacks, struct bytes bytes, struct perf_record *record);

/* Says what could not be repaired. */
void perf_stacks_finish(const struct perf_stacks *stacks, struct writer *writer);

void perf_stacks_free(struct perf_stacks *stacks);
