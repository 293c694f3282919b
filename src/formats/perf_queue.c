#include "formats/perf_queue.h"

static int by_time(const void *left, const void *right)
{
    const struct queued_record *a = left, *b = right;
    ORDER_BY(a->time, b->time);
    ORDER_BY(a->offset, b->offset);
    return 0;
}

/* Delivers the first `count` records of a sorted queue, and moves the rest to the front. */
static void deliver_first(struct perf_queue *queue, size_t count, perf_queue_visitor *visit, void *context)
{
    if (!count)
        return;
    AUTO(buffer_free) struct buffer kept = {0};
    for (size_t i = 0; i < queue->waiting.count; i++) {
        struct queued_record record = queue->waiting.items[i];
        struct bytes bytes = {.data = queue->bytes.data + record.offset, .size = record.size};
        if (i < count) {
            visit(context, bytes, record.tag, record.time);
            continue;
        }
        record.offset = kept.size;
        buffer_add(&kept, bytes.data, bytes.size);
        queue->waiting.items[i - count] = record;
    }
    queue->waiting.count -= count;
    /* The large buffer is reused, so that a steady stream of records touches no new memory. */
    queue->bytes.size = 0;
    buffer_add(&queue->bytes, kept.data, kept.size);
}

void perf_queue_add_in_place(struct perf_queue *queue, struct bytes record, uint32_t tag, uint64_t time)
{
    size_t offset = (size_t)(record.data - queue->bytes.data);
    vector_push(&queue->waiting, {.time = time, .offset = offset, .size = (uint32_t)record.size, .tag = tag});
}

void perf_queue_add(struct perf_queue *queue, struct bytes record, uint32_t tag, uint64_t time)
{
    buffer_add(&queue->bytes, record.data, record.size);
    record.data = queue->bytes.data + queue->bytes.size - record.size;
    perf_queue_add_in_place(queue, record, tag, time);
}

void perf_queue_deliver_until(struct perf_queue *queue, uint64_t until, perf_queue_visitor *visit, void *context)
{
    vector_sort(&queue->waiting, by_time);
    deliver_first(queue, vector_partition(&queue->waiting, record, record->time <= until), visit, context);
}

void perf_queue_deliver_older_half(struct perf_queue *queue, perf_queue_visitor *visit, void *context)
{
    vector_sort(&queue->waiting, by_time);
    deliver_first(queue, queue->waiting.count / 2, visit, context);
}

void perf_queue_free(struct perf_queue *queue)
{
    vector_free(&queue->waiting);
    buffer_free(&queue->bytes);
}
