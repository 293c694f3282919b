#include "collect/sample/timer/timer_offers.h"

#include "base/clock.h"
#include "base/file.h"
#include "formats/timer_layout.h"

#include <unistd.h>

/* This is a tick of the recorder, less one of the slowest kernel's. */
#define PAUSE (38 * MILLISECOND)
#define COPY_OFFSET offsetof(struct timer_file, thread_copy)

static void ask_for_next(struct timer_offers *offers, int fd, struct agent_identity identity)
{
    uint64_t time = clock_now() + PAUSE - (uint64_t)identity.clock_shift;
    offers->has_asked = pwrite(fd, &time, sizeof time, offsetof(struct timer_header, copy_wanted_at)) == sizeof time;
}

static bool is_sound(const struct timer_thread_copy *copy)
{
    return copy->vector_count <= TIMER_VECTOR_LIMIT && copy->vector_size <= TIMER_VECTOR_SIZE_LIMIT &&
           copy->red_zone_size <= TIMER_RED_ZONE && copy->stack_size && copy->stack_size <= TIMER_THREAD_STACK;
}

static struct snapshot snapshot_of(const struct timer_thread_copy *copy, struct agent_identity identity,
                                   const struct call_convention *convention)
{
    struct snapshot snapshot = {.sample = {.time = copy->time + (uint64_t)identity.clock_shift,
                                           .pid = identity.pid,
                                           .tid = (uint32_t)copy->tid},
                                .stack = {.data = copy->stack + TIMER_RED_ZONE, .size = copy->stack_size},
                                .red_zone_size = copy->red_zone_size,
                                .extras = {.flags = copy->flags,
                                           .thread_pointer = copy->thread_pointer,
                                           .vectors = copy->vectors,
                                           .vector_count = copy->vector_count,
                                           .vector_size = copy->vector_size,
                                           .has_flags = true,
                                           .has_other_rounding = copy->has_other_rounding}};
    for (size_t i = 0; i < convention->signal_registers.size; i++)
        registers_set(&snapshot.registers, convention->signal_registers.data[i], copy->registers[i]);
    snapshot.sample.address = snapshot.registers.values[PROGRAM_COUNTER];
    return snapshot;
}

void timer_offers_drain(struct timer_offers *offers, int fd, struct agent_identity identity, struct sample_sink *sink)
{
    uint64_t sequence;
    if (!sink->ahead || !offers->cpu_time)
        return;
    if (!offers->has_asked)
        ask_for_next(offers, fd, identity);
    if (!file_read_at(fd, &sequence, sizeof sequence, COPY_OFFSET) || sequence == offers->sequence || sequence % 2)
        return;
    AUTO_FREE struct timer_thread_copy *copy = memory_resize(NULL, 1, sizeof *copy);
    if (!file_read_at(fd, copy, sizeof *copy, COPY_OFFSET) ||
        !file_read_at(fd, &offers->sequence, sizeof sequence, COPY_OFFSET) || offers->sequence != sequence ||
        !is_sound(copy))
        return;
    ask_for_next(offers, fd, identity);
    struct snapshot snapshot = snapshot_of(copy, identity, sink->walker.convention);
    sink_offer_snapshot(sink, &snapshot, offers->cpu_time);
    offers->cpu_time = 0;
}
