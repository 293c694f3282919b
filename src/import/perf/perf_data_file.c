/* Imports a perf.data: its samples, threads and losses. */
#include "base/clock.h"
#include "base/text.h"
#include "capture/stack_walker.h"
#include "formats/perf_queue.h"
#include "import/common/importer.h"
#include "import/perf/native_code.h"
#include "import/perf/perf_names.h"
#include "import/perf/perf_stream.h"

enum { NO_COLUMN = EVENT_LIMIT + 1 };

/* An old file has no rounds, so the older half of the queue is delivered whenever it reaches this size. */
enum { QUEUE_SIZE_LIMIT = 256 << 20 };

struct perf_data_reader {
    struct import *import;
    struct perf_stream stream;
    struct native_code *native;
    struct perf_queue queue;
    uint64_t newest, newest_before_round; /* These are the times of the latest records that were queued. */
    struct map columns, name_uses, counter_totals, throttled_since;
    address_vector callers;
    struct stack_walker walker;
    uint64_t now, bad_records;
    bool has_ring_losses;
    struct error *failure;
};

static bool recognises(const struct file_head *head)
{
    return file_head_starts_with(head, "PERFILE2") || file_head_starts_with(head, "2ELIFREP") ||
           file_head_starts_with(head, "PERFFILE");
}

static bool column_of(struct perf_data_reader *reader, const struct perf_event *event, uint16_t *column)
{
    uint64_t known = map_get(&reader->columns, (uintptr_t)event, 0);
    if (known) {
        *column = (uint16_t)(known - 1);
        return known != NO_COLUMN;
    }
    struct arena *arena = &reader->import->arena;
    struct event_record record = perf_event_named(arena, perf_event_name(&reader->stream.header, event));
    /* An event that was asked for twice would otherwise count double. */
    uint64_t uses = map_get(&reader->name_uses, (uintptr_t)record.name, (uintptr_t)record.pmu) + 1;
    map_set(&reader->name_uses, (uintptr_t)record.name, (uintptr_t)record.pmu, uses);
    record.name = uses > 1 ? arena_format(arena, "%s #%u", record.name, (unsigned)uses) : record.name;
    record.flags = event->flags;
    record.frequency = event->frequency;
    /* Arm's driver ignores the level, and AMD's hands such an event to IBS. */
    record.precise_level = text_equal(reader->import->architecture, "aarch64") ? 0 : event->precise_level;
    bool is_from_amd = reader->stream.header.processor && strstr(reader->stream.header.processor, "AMD");
    if (event->flags & EVENT_IS_HARDWARE &&
        ((is_from_amd && record.precise_level) || text_starts_with(record.name, "ibs_")))
        record.flags |= EVENT_AT_DISPATCH;
    bool has_room = import_event(reader->import, record, column);
    map_set(&reader->columns, (uintptr_t)event, 0, has_room ? *column + 1U : NO_COLUMN);
    return has_room;
}

static void add_one_sample(struct perf_data_reader *reader, const struct perf_event *event, struct sample sample)
{
    if (!column_of(reader, event, &sample.event))
        return;
    import_note_sample(reader->import, &sample, 1);
    capture_sample(reader->native->capture, &sample);
}

static struct sample unwound_sample(struct perf_data_reader *reader, const struct perf_event *event,
                                    const struct perf_record *record)
{
    struct stack_walker *walker = &reader->walker;
    struct snapshot snapshot = snapshot_of_sample(record->sample);
    walker->capture = reader->native->capture;
    walker->convention = call_convention_find(isa_find(reader->import->architecture));
    if (event->has_stack_copies && walker->convention) {
        perf_record_read_thread_state(record, &event->layout, walker->convention, &snapshot);
        stack_walker_walk(walker, &snapshot);
    }
    return snapshot.sample;
}

/* Where a group's leader reads its members, each of them that has counted since gets a sample, as in perf report. */
static void add_sample(struct perf_data_reader *reader, const struct perf_event *event, struct perf_record *record)
{
    perf_record_read_callers(record, &reader->callers);
    record->sample.time = reader->now;
    struct sample sample = unwound_sample(reader, event, record);
    sample.period = sample.period ? sample.period : event->period;
    if (!record->counters.size)
        add_one_sample(reader, event, sample);
    for (uint64_t id, total; perf_record_next_counter(record, &event->layout, &id, &total);) {
        const struct perf_event *member = perf_header_event(&reader->stream.header, id);
        uint64_t thread = event->is_inherited ? sample.tid : 0;
        sample.period = saturating_subtract(total, map_get(&reader->counter_totals, id, thread));
        map_set(&reader->counter_totals, id, thread, total);
        if (member && sample.period)
            add_one_sample(reader, member, sample);
    }
}

/* A ring's loss is put down to whichever event wrote next, which may be one that has no samples. */
static void add_loss(struct perf_data_reader *reader, const struct perf_event *event, struct loss_record loss)
{
    uint16_t column = 0;
    if (perf_event_is_dummy(event) ? !reader->import->events.count : !column_of(reader, event, &column))
        return;
    loss.time = MAX(reader->now, 1);
    loss.event = column;
    writer_add(reader->import->writer, &(struct record){.type = RECORD_LOSS, .loss = loss});
}

static void add_throttle(struct perf_data_reader *reader, const struct perf_event *event,
                         const struct perf_record *record)
{
    uint64_t since = map_get(&reader->throttled_since, record->stream, 0);
    bool begins = record->kind == PERF_THROTTLE;
    map_set(&reader->throttled_since, record->stream, 0, begins ? reader->now : 0);
    /* The kernel lifts a throttle at the next tick on which the thread runs, so a longer time says nothing. */
    uint64_t duration = begins || !since ? 0 : MIN(saturating_subtract(reader->now, since), 10 * MILLISECOND);
    add_loss(reader, event, (struct loss_record){.kind = LOSS_THROTTLED, .count = begins, .duration = duration});
}

static void add_name(struct perf_data_reader *reader, struct perf_record *record)
{
    struct thread_name_record *thread = &record->name.thread;
    thread->time = reader->now;
    if (record->name.is_exec) {
        capture_exec(reader->native->capture, (uint32_t)thread->pid, reader->now);
        import_note_exec(reader->import, (uint32_t)thread->pid, reader->now);
    }
    writer_add(reader->import->writer, &(struct record){.type = RECORD_THREAD_NAME, .thread_name = *thread});
}

/* perf makes up forks, without a time, for threads that were there before it. They have mappings of their own. */
static void add_fork(struct perf_data_reader *reader, struct fork_record fork)
{
    if (!fork.time)
        return;
    fork.time = reader->now;
    capture_fork(reader->native->capture, &fork);
    if (fork.pid != fork.parent_pid)
        import_note_fork(reader->import, (uint32_t)fork.pid, (uint32_t)fork.parent_pid, reader->now);
}

static void deliver(void *context, struct bytes bytes, uint32_t event_index, uint64_t time)
{
    struct perf_data_reader *reader = context;
    const struct perf_event *event = &reader->stream.header.events.items[event_index];
    struct perf_record record;
    perf_record_parse_as(bytes, &event->layout, &record);
    reader->now = time;
    if (record.kind == PERF_SAMPLE) {
        add_sample(reader, event, &record);
    } else if (record.kind == PERF_MAPPING && record.is_in_kernel) {
        reader->failure = error_first(
            reader->failure, recorded_kernel_map(reader->native->kernel, &reader->native->run, &record.mapping));
    } else if (record.kind == PERF_MAPPING) {
        record.mapping.time = time;
        native_code_map(reader->native, record.mapping);
    } else if (record.kind == PERF_KERNEL_SYMBOL) {
        recorded_kernel_add_symbol(reader->native->kernel, &record.mapping);
    } else if (record.kind == PERF_NAME) {
        add_name(reader, &record);
    } else if (record.kind == PERF_FORK) {
        add_fork(reader, record.task);
    } else if (record.kind == PERF_LOST) {
        add_loss(reader, event, (struct loss_record){.kind = LOSS_SAMPLES, .count = record.lost});
    } else if (record.kind == PERF_LOST_SAMPLES) {
        /* The kernel's own record has a time. One without is perf's total for the whole run. */
        add_loss(reader, event,
                 (struct loss_record){
                     .kind = LOSS_SAMPLES, .count = record.lost, .duration = record.time ? 1 : reader->now});
    } else if (record.kind == PERF_THROTTLE || record.kind == PERF_UNTHROTTLE) {
        add_throttle(reader, event, &record);
    }
}

static void enqueue(struct perf_data_reader *reader, struct bytes bytes)
{
    const struct perf_header *header = &reader->stream.header;
    const struct perf_event *first = header->events.items, *own = first;
    if (header->events.count > 1)
        own = perf_header_event(header, perf_record_event_id(bytes, &first->layout));
    const struct perf_event *event = own ? own : first;
    struct perf_record record;
    if (!perf_record_parse_as(bytes, &event->layout, &record) || (record.kind == PERF_SAMPLE && !own)) {
        reader->bad_records++;
        return;
    }
    /* Since Linux 6.0, perf ends with totals of what was lost, without a time. They repeat the rings' own notices. */
    reader->has_ring_losses |= record.kind == PERF_LOST;
    if (record.kind == PERF_OTHER || (record.kind == PERF_LOST_SAMPLES && !record.time && reader->has_ring_losses))
        return;
    /* Without times, the file's order is all there is. */
    uint64_t time = event->has_times ? record.time : reader->newest + 1;
    perf_queue_add(&reader->queue, bytes, (uint32_t)(event - first), time ? time : reader->newest);
    reader->newest = MAX(reader->newest, time);
    if (reader->queue.bytes.size > QUEUE_SIZE_LIMIT)
        perf_queue_deliver_older_half(&reader->queue, deliver, reader);
}

/* In a round, perf empties one CPU's ring after another. No record is older than the newest of two rounds before. */
static void end_round(struct perf_data_reader *reader)
{
    perf_queue_deliver_until(&reader->queue, reader->newest_before_round, deliver, reader);
    reader->newest_before_round = reader->newest;
}

static struct error *describe_run(struct perf_data_reader *reader)
{
    struct import *import = reader->import;
    const struct perf_header *header = &reader->stream.header;
    TRY(import_set_architecture(import, header->architecture ? header->architecture : ""));
    import_set_command(import, header->command ? header->command : "");
    if (header->release)
        writer_add_property(import->writer, "system", arena_format(&import->arena, "Linux %s", header->release));
    if (header->processor)
        writer_add_property(import->writer, "processor", header->processor);
    import->clock_is_monotonic = header->events.items->is_on_monotonic_clock;
    import->cycle_clock = import->clock_is_monotonic ? (struct cycle_clock){0} : header->cycle_clock;
    uint16_t column;
    vector_each (event, &header->events)
        if (header->events.count <= FEW_EVENTS && !reader->stream.has_trace && !perf_event_is_dummy(event))
            column_of(reader, event, &column);
    return NULL;
}

static void explain_gaps(const struct perf_data_reader *reader, const char *name)
{
    struct import *import = reader->import;
    const struct perf_stream *stream = &reader->stream;
    if (stream->damage)
        import_diagnose(import, DIAGNOSTIC_DAMAGED,
                        "%s is damaged at byte %s: %s. hotasm used what comes before that; copy the file again.", name,
                        text_count(stream->position).text, stream->damage);
    else if (stream->is_cut)
        import_diagnose(import, DIAGNOSTIC_TRUNCATED,
                        "%s has no end: perf was killed or is still running, or the file was cut. hotasm used the "
                        "records that are there; the build ids, which come last, may be missing.",
                        name);
    if (reader->bad_records)
        import_diagnose(import, DIAGNOSTIC_DAMAGED,
                        "%s record%s of %s made no sense and had to be skipped. Copy the file again.",
                        text_count(reader->bad_records).text, plural(reader->bad_records), name);
    if (stream->has_trace)
        import_diagnose(import, DIAGNOSTIC_SKIPPED_INPUT,
                        "%s holds a processor trace, which hotasm does not decode. Have perf make samples of it: perf "
                        "inject --itrace=i100us --strip.",
                        name);
    bool has_branch_stacks = false;
    vector_each (event, &stream->header.events)
        has_branch_stacks |= event->has_branch_stacks && !perf_event_is_dummy(event);
    if (has_branch_stacks)
        import_diagnose(
            import, DIAGNOSTIC_SKIPPED_INPUT,
            "%s has LBR call graphs, which hotasm does not read. All samples count, but they lack their "
            "callers in user code. For those, import perf script's text, or record with --call-graph dwarf.",
            name);
}

static struct error *read_records(struct perf_data_reader *reader, struct input *input)
{
    TRY(perf_stream_open(&reader->stream, input));
    TRY(describe_run(reader));
    reader->native = native_code_begin(
        (struct recorded_run){.import = reader->import, .input = input, .header = &reader->stream.header});
    uint32_t type;
    for (struct bytes record; perf_stream_next(&reader->stream, &type, &record);) {
        if (type == PERF_TYPE_ROUND_END)
            end_round(reader);
        else
            enqueue(reader, record);
    }
    perf_queue_deliver_until(&reader->queue, TIME_NEVER, deliver, reader);
    native_code_end(reader->native);
    if (reader->stream.damage && !writer_sample_count(reader->import->writer))
        return error_first(reader->failure,
                           error_new("it is damaged at byte %s, before its first sample: %s; copy or record it again",
                                     text_count(reader->stream.position).text, reader->stream.damage));
    explain_gaps(reader, input->name);
    return reader->failure;
}

static struct error *read_perf_data(struct import *import, struct input *input)
{
    struct perf_data_reader reader = {.import = import};
    struct error *error = read_records(&reader, input);
    perf_stream_close(&reader.stream);
    perf_queue_free(&reader.queue);
    map_free(&reader.columns);
    map_free(&reader.name_uses);
    map_free(&reader.counter_totals);
    map_free(&reader.throttled_since);
    vector_free(&reader.callers);
    stack_walker_free(&reader.walker);
    return error;
}

const struct importer perf_data_importer = {
    .name = "perf.data", .stage = STAGE_SAMPLES, .is_binary = true, .recognises = recognises, .read = read_perf_data};
