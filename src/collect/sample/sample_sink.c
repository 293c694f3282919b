#include "collect/sample/sample_sink.h"

#include "base/clock.h"
#include "base/text.h"
#include "capture/os/system.h"

enum { NOTABLE_PERCENT = 2 };

struct sample_sink sink_open(struct writer *writer)
{
    return (struct sample_sink){.writer = writer,
                                .capture = capture_new(writer),
                                .until = TIME_NEVER,
                                .repairs_stacks = stack_repair_suits_host(),
                                .stack_repair.read_memory = system_read_memory};
}

void sink_add_snapshot(struct sample_sink *sink, struct snapshot *snapshot)
{
    if (sink->repairs_stacks)
        stack_repair_apply(&sink->stack_repair, snapshot);
    const struct sample *sample = &snapshot->sample;
    if (sample->time < sink->from || sample->time >= sink->until)
        return;
    map_set(&sink->weights_by_pid, sample->pid, 0, map_get(&sink->weights_by_pid, sample->pid, 0) + sample->period);
    if (sample->mode == MODE_KERNEL && sink->sampler_names_kernel)
        writer_add_sample(sink->writer, sample);
    else
        capture_sample(sink->capture, sample);
}

void sink_add_loss(const struct sample_sink *sink, struct loss_record loss)
{
    if (loss.time >= sink->from && (loss.count || loss.duration))
        writer_add(sink->writer, &(struct record){.type = RECORD_LOSS, .loss = loss});
}

void sink_diagnose(const struct sample_sink *sink)
{
    const struct stack_repair *repair = &sink->stack_repair;
    if (100 * repair->unreadable > NOTABLE_PERCENT * repair->samples)
        writer_add_diagnostic(sink->writer, DIAGNOSTIC_BROKEN_STACKS,
                              "In %s of the stacks, the caller of a function without a frame, such as memcpy, may be "
                              "left out: the process had ended, or could not be read, when hotasm came for its code. "
                              "Profile processes that live longer, as their own user or as root.",
                              text_share((double)repair->unreadable, (double)repair->samples).text);
}

void sink_close(struct sample_sink *sink)
{
    stack_repair_free(&sink->stack_repair);
    map_free(&sink->weights_by_pid);
    capture_free(sink->capture);
}
