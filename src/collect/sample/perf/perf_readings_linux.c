#include "collect/sample/perf/perf_readings.h"

#include "base/clock.h"

#include <math.h>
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
static bool take(struct perf_readings *readings, struct perf_descriptor *descriptor)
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
    return size == sizeof now;
}

/* The events of a program that is launched are opened early, and only count once it is let go. */
static uint64_t once_counting(const struct perf_readings *readings, uint64_t time)
{
    return readings->setup->at_exec ? MAX(time, readings->sink->started) : time;
}

/* Counters also run during a --delay, and from the end of a --duration until they are stopped. */
static uint64_t count_while_recording(const struct sample_sink *sink, uint64_t count, uint64_t start, uint64_t end)
{
    uint64_t inside = saturating_subtract(MIN(end, sink->until), MAX(start, sink->from));
    return end > start ? (uint64_t)llround((double)inside / (double)(end - start) * (double)count) : count;
}

/* Returns the time after which the kernel lost these samples. */
static uint64_t start_of_loss(const struct perf_readings *readings, const struct perf_descriptor *descriptor,
                              const struct loss_record *loss)
{
    uint64_t earliest = once_counting(readings, readings->losses_recorded_at);
    if (loss->not_taken)
        return earliest;
    /* A full ring keeps its oldest records, so the loss began after those. */
    uint64_t start = readings->setup->buffers.items[descriptor->buffer_index].delivered_at;
    /* At a fixed rate, it takes at least count / rate seconds to lose so many. */
    const struct perf_event_attr *event = &readings->setup->sampled_events.items[loss->event].request.attributes;
    if (event->freq)
        start = MIN(start, saturating_subtract(loss->time, loss->count * (SECOND / event->sample_freq)));
    return MAX(start, earliest);
}

static uint64_t unrecorded_losses(const struct perf_descriptor *descriptor)
{
    return descriptor->role == ROLE_SAMPLES
               ? saturating_subtract(descriptor->last_reading.lost, descriptor->recorded_losses)
               : 0;
}

static void record_loss(struct perf_readings *readings, struct perf_descriptor *descriptor, uint64_t count,
                        uint64_t end)
{
    if (!count)
        return;
    descriptor->recorded_losses += count;
    bool had_room = !readings->setup->buffers.items[descriptor->buffer_index].may_have_overflowed &&
                    !perf_intake_has_been_full(readings->intake, descriptor->buffer_index);
    struct loss_record loss = {
        .time = end, .event = descriptor->event_id, .kind = LOSS_SAMPLES, .count = count, .not_taken = had_room};
    uint64_t start = start_of_loss(readings, descriptor, &loss);
    loss.count = count_while_recording(readings->sink, count, start, end);
    loss.time = MIN(end, readings->sink->until);
    loss.duration = loss_duration(MAX(start, readings->sink->from), loss.time);
    if (loss.count)
        sink_add_loss(readings->sink, loss);
}

bool perf_readings_take_ring(struct perf_readings *readings, size_t buffer_index, uint64_t time, uint64_t most_lost)
{
    bool counted = false;
    uint64_t lost = 0;
    vector_each (descriptor, &readings->setup->descriptors)
        if (descriptor->buffer_index == buffer_index &&
            (descriptor->role == ROLE_SAMPLES || descriptor->role == ROLE_CLOCK)) {
            counted |= take(readings, descriptor);
            lost += unrecorded_losses(descriptor);
        }
    double part = lost > most_lost ? (double)most_lost / (double)lost : 1;
    vector_each (descriptor, &readings->setup->descriptors)
        if (descriptor->buffer_index == buffer_index)
            record_loss(readings, descriptor, (uint64_t)(part * (double)unrecorded_losses(descriptor)), time);
    readings->setup->buffers.items[buffer_index].may_have_overflowed &= lost > most_lost;
    return counted;
}

/* The sums of all kinds of core go under the id of the first. */
static void write_counters(struct perf_readings *readings)
{
    const struct perf_setup *setup = readings->setup;
    uint64_t start = once_counting(readings, readings->counted_until), end = readings->counted_until = clock_now();
    uint64_t from = MAX(start, readings->sink->from), until = MIN(end, readings->sink->until);
    vector_each (sampled, &setup->sampled_events) {
        struct counter_record *sum = unwritten_of(readings, sampled->request.event);
        sum->count = count_while_recording(readings->sink, sum->count, start, end);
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
            take(readings, descriptor);
    vector_each (descriptor, &readings->setup->descriptors)
        if (descriptor->role == ROLE_SAMPLES)
            take(readings, descriptor);
    write_counters(readings);
    readings->read_at = time;
}

void perf_readings_record_losses(struct perf_readings *readings, uint64_t end)
{
    vector_each (descriptor, &readings->setup->descriptors)
        record_loss(readings, descriptor, unrecorded_losses(descriptor), end);
    vector_each (buffer, &readings->setup->buffers)
        buffer->may_have_overflowed = false;
    readings->losses_recorded_at = end;
}

void perf_readings_take_if_due(struct perf_readings *readings, uint64_t time)
{
    /* What is counted during a --delay is dropped, so the last reading before its end should be late. */
    uint64_t interval = MAX(time < readings->sink->from ? 0 : USUAL_INTERVAL,
                            readings->setup->descriptors.count * INTERVAL_PER_DESCRIPTOR);
    if (time > readings->read_at + interval) {
        perf_readings_take_all(readings, time);
        perf_readings_record_losses(readings, readings->counted_until);
    }
}

void perf_readings_free(struct perf_readings *readings)
{
    vector_free(&readings->unwritten);
}
