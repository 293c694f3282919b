#include "import/perf/perf_queue.h"

/* An old file has no rounds, and then the older half goes at this size. */
enum { SIZE_LIMIT = 256 << 20 };

static int by_time(const void *left, const void *right)
{
    const struct queued_record *a = left, *b = right;
    ORDER_BY(a->time, b->time);
    ORDER_BY(a->offset, b->offset);
    return 0;
}

/* The queue must be sorted. */
static void deliver_first(struct perf_queue *queue, size_t count)
{
    struct buffer kept = {0};
    for (size_t i = 0; i < queue->waiting.count; i++) {
        struct queued_record record = queue->waiting.items[i];
        struct bytes bytes = {queue->bytes.data + record.offset, record.size};
        if (i < count) {
            queue->deliver(queue->context, bytes, record.event, record.time);
            continue;
        }
        record.offset = kept.size;
        buffer_add(&kept, bytes.data, bytes.size);
        queue->waiting.items[i - count] = record;
    }
    queue->waiting.count -= count;
    buffer_free(&queue->bytes);
    queue->bytes = kept;
}

void perf_queue_add(struct perf_queue *queue, struct bytes record, uint32_t event, uint64_t time)
{
    vector_push(&queue->waiting, {time, queue->bytes.size, (uint32_t)record.size, event});
    buffer_add(&queue->bytes, record.data, record.size);
    queue->newest = MAX(queue->newest, time);
    if (queue->bytes.size > SIZE_LIMIT) {
        vector_sort(&queue->waiting, by_time);
        deliver_first(queue, queue->waiting.count / 2);
    }
}

void perf_queue_end_round(struct perf_queue *queue)
{
    vector_sort(&queue->waiting, by_time);
    deliver_first(queue, vector_partition(&queue->waiting, record, record->time <= queue->newest_before_round));
    queue->newest_before_round = queue->newest;
}

void perf_queue_finish(struct perf_queue *queue)
{
    vector_sort(&queue->waiting, by_time);
    deliver_first(queue, queue->waiting.count);
    vector_free(&queue->waiting);
}
