#include "collect/sample/sample_sink.h"

#include "base/clock.h"

/*
 * A method's name can be read only while its JVM runs, so the last samples may get none. The longer a JVM has run, the
 * less they count.
 */
#define METHOD_PATIENCE (15 * MILLISECOND)
enum { AGE_PER_METHOD_PATIENCE = 50 };
/* Copies of stacks take about twice as long to fill a ring. */
#define STACK_PATIENCE (30 * MILLISECOND)
#define MEMORY_OF_NEEDS (300 * MILLISECOND)

void sink_open(struct sample_sink *sink, struct writer *writer, bool with_stacks)
{
    struct capture *capture = capture_new(writer);
    *sink = (struct sample_sink){
        .writer = writer,
        .capture = capture,
        .until = TIME_NEVER,
        .with_stacks = with_stacks,
        .walker = {.capture = capture, .convention = call_convention_find(isa_find(isa_host_name()))},
        .waits = {.accounts = {.writer = writer, .with_stacks = with_stacks}, .walker = &sink->walker}};
    sink->waits.accounts.with_stacks &= sink->walker.convention != NULL;
}

void sink_add_snapshot(struct sample_sink *sink, struct snapshot *snapshot)
{
    const struct sample *sample = &snapshot->sample;
    if (sample->time < sink->from || sample->time >= sink->until)
        return;
    ahead_tracker_add_sample(sink->ahead, snapshot);
    if (sink->walker.convention)
        (sink->with_stacks ? stack_walker_walk : stack_walker_find_bytecode)(&sink->walker, snapshot);
    map_set(&sink->weights_by_pid, sample->pid, 0, map_get(&sink->weights_by_pid, sample->pid, 0) + sample->period);
    if (sample->mode == MODE_KERNEL && sink->sampler_names_kernel) {
        capture_code_of_callers(sink->capture, sample);
        writer_add_sample(sink->writer, sample);
    } else {
        capture_sample(sink->capture, sample);
    }
}

void sink_offer_snapshot(struct sample_sink *sink, struct snapshot *snapshot, uint64_t cpu_time)
{
    if (snapshot->sample.time >= sink->from && snapshot->sample.time < sink->until)
        ahead_tracker_offer(sink->ahead, snapshot, cpu_time, sink_patience(sink, clock_now()));
}

void sink_add_loss(const struct sample_sink *sink, struct loss_record loss)
{
    if (loss.time >= sink->from && (loss.count || loss.duration))
        writer_add(sink->writer, &(struct record){.type = RECORD_LOSS, .loss = loss});
}

uint64_t sink_patience(const struct sample_sink *sink, uint64_t now)
{
    if (now < sink->walker.needed_haste_at + MEMORY_OF_NEEDS)
        return 0;
    bool may_need_looks = !sink->waits.knows_switches || now < sink->waits.blocked_at + MEMORY_OF_NEEDS;
    if (sink->with_stacks)
        return may_need_looks ? LOOK_INTERVAL : STACK_PATIENCE;
    if (now >= sink->walker.read_method_at + MEMORY_OF_NEEDS)
        return TIME_NEVER;
    return MAX(METHOD_PATIENCE, saturating_subtract(now, sink->walker.newest_jvm_read_at) / AGE_PER_METHOD_PATIENCE);
}

void sink_close(struct sample_sink *sink)
{
    ahead_tracker_free(sink->ahead);
    wait_tracker_free(&sink->waits);
    stack_walker_free(&sink->walker);
    map_free(&sink->weights_by_pid);
    capture_free(sink->capture);
}
