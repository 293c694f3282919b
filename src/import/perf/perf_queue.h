/*
 * Puts a perf.data's records in order of time. perf empties one CPU's ring after another, and marks the end of each
 * round; no record is older than the newest of two rounds before.
 */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

struct queued_record {
    uint64_t time;
    size_t offset;
    uint32_t size, event;
};

/* Start with all zeros but for the first two fields. */
struct perf_queue {
    void (*deliver)(void *context, struct bytes record, uint32_t event, uint64_t time);
    void *context;
    VECTOR(struct queued_record) waiting;
    struct buffer bytes;
    uint64_t newest, newest_before_round;
};

void perf_queue_add(struct perf_queue *queue, struct bytes record, uint32_t event, uint64_t time);
void perf_queue_end_round(struct perf_queue *queue);

/* Delivers all that waits, and frees the queue. */
void perf_queue_finish(struct perf_queue *queue);
