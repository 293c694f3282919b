#include "collect/sample/perf/perf_readings.h"

#include "base/clock.h"

#include <unistd.h>

#define USUAL_INTERVAL (500 * MILLISECOND)
#define INTERVAL_PER_DESCRIPTOR MILLISECOND

static struct counter_record *unwritten_of(struct perf_readings *readings, const struct event *event)
{
    while (readings->unwritten.count < readings->setup->events.all.count)
        vector_push(&readings->unwritten, {0});
    return &readings->unwritten.items[event - readings->setup->events.all.items];
}

/* Returns false if the kernel gave no count of losses. Linux has that since 6.0. */
static bool take(struct perf_readings *readings, struct perf_descriptor *descriptor, uint64_t time)
{
    const struct perf_setup *setup = readings->setup;
    struct counter_reading before = descriptor->last_reading, now = before;
    ssize_t size = read(descriptor->fd, &now, sizeof now);
    descriptor->last_reading = now;
    if (descriptor->role == ROLE_CLOCK) {
        vector_each (event, &setup->events.all)
            unwritten_of(readings, event)->enabled += saturating_subtract(now.running, before.running);
        return false;
    }
    struct counter_record *sum =
        unwritten_of(readings, setup->sampled_events.items[descriptor->event_id].request.event);
    sum->count += saturating_subtract(now.count, before.count);
    sum->running += saturating_subtract(now.running, before.running);
    if (now.lost > before.lost) {
        const struct perf_buffer *buffer = &setup->buffers.items[descriptor->buffer_index];
        bool had_room =
            !buffer->may_have_overflowed && !perf_intake_has_been_full(readings->intake, descriptor->buffer_index);
        /* A full ring keeps its oldest records, so the loss began after those. */
        uint64_t from = had_room ? readings->read_at : MAX(buffer->delivered_at, readings->read_at);
        sink_add_loss(readings->sink, (struct loss_record){.time = time,
                                                           .event = descriptor->event_id,
                                                           .kind = LOSS_SAMPLES,
                                                           .count = now.lost - before.lost,
                                                           .duration = loss_duration(from, time),
                                                           .not_taken = had_room});
    }
    return size == sizeof now;
}

bool perf_readings_take_ring(struct perf_readings *readings, size_t buffer_index, uint64_t time)
{
    bool counted = false;
    vector_each (descriptor, &readings->setup->descriptors)
        if (descriptor->buffer_index == buffer_index &&
            (descriptor->role == ROLE_SAMPLES || descriptor->role == ROLE_CLOCK))
            counted |= take(readings, descriptor, time);
    readings->setup->buffers.items[buffer_index].may_have_overflowed = false;
    return counted;
}

/* The sums of all kinds of core go under the id of the first. */
static void write_counters(struct perf_readings *readings)
{
    const struct perf_setup *setup = readings->setup;
    uint64_t start = readings->counted_until, end = readings->counted_until = clock_now();
    uint64_t from = MAX(start, readings->sink->from), until = MIN(end, readings->sink->until);
    /* Counters also run during a --delay, and from the end of a --duration until they are stopped. */
    double part_outside = end > start ? 1 - (double)saturating_subtract(until, from) / (double)(end - start) : 0;
    vector_each (sampled, &setup->sampled_events) {
        struct counter_record *sum = unwritten_of(readings, sampled->request.event);
        sum->count -= (uint64_t)(part_outside * (double)sum->count);
        sum->from = MIN(from, until);
        sum->until = until;
        sum->event = (uint64_t)(sampled - setup->sampled_events.items);
        if (setup->has_hardware_event && until >= readings->sink->from && (sum->enabled || sum->running))
            writer_add(readings->sink->writer, &(struct record){.type = RECORD_COUNTER, .counter = *sum});
        *sum = (struct counter_record){0};
    }
}

void perf_readings_take_all(struct perf_readings *readings, uint64_t time)
{
    /* The clocks come first, so that the events have run for at least as long unless they lacked a counter. */
    vector_each (descriptor, &readings->setup->descriptors)
        if (descriptor->role == ROLE_CLOCK)
            take(readings, descriptor, time);
    vector_each (descriptor, &readings->setup->descriptors)
        if (descriptor->role == ROLE_SAMPLES)
            take(readings, descriptor, time);
    vector_each (buffer, &readings->setup->buffers)
        buffer->may_have_overflowed = false;
    write_counters(readings);
    readings->read_at = time;
}

void perf_readings_take_if_due(struct perf_readings *readings, uint64_t time)
{
    /* What is counted during a --delay is dropped, so the last reading before its end should be late. */
    uint64_t interval = MAX(time < readings->sink->from ? 0 : USUAL_INTERVAL,
                            readings->setup->descriptors.count * INTERVAL_PER_DESCRIPTOR);
    if (time > readings->read_at + interval)
        perf_readings_take_all(readings, time);
}

void perf_readings_free(struct perf_readings *readings)
{
    vector_free(&readings->unwritten);
}
