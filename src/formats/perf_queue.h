/* Puts perf records from several rings in order of time. Records with the same time keep the order of their arrival. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

struct queued_record {
    uint64_t time;
    size_t offset;
    uint32_t size, tag;
};

/* All zeros is an empty queue. */
struct perf_queue {
    VECTOR(struct queued_record) waiting;
    struct buffer bytes;
};

/* Receives a record with the tag and time that it was added with. It must not change the queue or keep the bytes. */
typedef void perf_queue_visitor(void *context, struct bytes record, uint32_t tag, uint64_t time);

/* Adds a copy of a record. The tag is for the caller's own use, such as the number of a ring or an event. */
void perf_queue_add(struct perf_queue *queue, struct bytes record, uint32_t tag, uint64_t time);

/* Adds a record that the caller has already appended to `queue->bytes`, which saves a copy of a ring's contents. */
void perf_queue_add_in_place(struct perf_queue *queue, struct bytes record, uint32_t tag, uint64_t time);

/* Visits and removes the records whose time is at most `until`, oldest first. */
void perf_queue_deliver_until(struct perf_queue *queue, uint64_t until, perf_queue_visitor *visit, void *context);

/* Visits and removes the older half of the records, oldest first. */
void perf_queue_deliver_older_half(struct perf_queue *queue, perf_queue_visitor *visit, void *context);

void perf_queue_free(struct perf_queue *queue);
