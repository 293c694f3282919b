#include "collect/sample/perf/perf_sampler.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/events/pmu_trial.h"
#include "collect/sample/perf/light_samples.h"
#include "collect/sample/perf/perf_family.h"
#include "collect/sample/perf/perf_switches.h"
#include "collect/sample/perf/perf_threads.h"
#include "formats/perf_queue.h"
#include "formats/perf_record.h"

#include <ctype.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct perf_state {
    struct sampler sampler;
    struct sample_sink *sink;
    struct perf_setup setup;
    struct perf_intake *intake;
    struct perf_family family;
    struct perf_switches switches;
    struct perf_readings readings;
    struct perf_threads threads;
    struct light_samples light;
    struct map throttled_since;
    struct perf_queue queue; /* Each record is tagged with the index of its ring. */
    address_vector callers;
    int clock_fd;
    uint64_t clock_shift; /* The kernel's times take no notice of our time namespace. */
};

static void perf_free(struct sampler *sampler)
{
    struct perf_state *state = (struct perf_state *)sampler;
    perf_intake_free(state->intake);
    perf_readings_free(&state->readings);
    perf_threads_free(&state->threads);
    light_samples_free(&state->light);
    map_free(&state->throttled_since);
    perf_queue_free(&state->queue);
    vector_free(&state->callers);
    perf_family_free(&state->family);
    perf_setup_close(&state->setup);
    file_close(&state->clock_fd);
    free(state);
}

static void explain_clock(struct writer *writer, enum pmu_state state)
{
    AUTO_FREE char *cause = string_copy(state == PMU_WORKS    ? "the hardware counters work, but not for this run"
                                        : state == PMU_ABSENT ? "this machine has no hardware counters to sample"
                                                              : pmu_state_describe(state));
    *cause = (char)toupper((unsigned char)*cause);
    writer_add_diagnostic(writer, DIAGNOSTIC_NO_PMU,
                          "%s, so the samples come from cpu-clock, a timer. Shares of time are as good; for cache and "
                          "branch events, %s.",
                          cause,
                          state == PMU_IS_TAKEN                        ? "end other profilers"
                          : state == PMU_WORKS || state == PMU_REFUSED ? "see what -e cycles says"
                                                                       : "use a machine or VM with a PMU");
}

static struct error *open_best_event(struct perf_state *state, struct sampling sampling, const struct target *target)
{
    /* A precise sample is older than its stack, which costs some samples their callers. */
    struct pmu_trial trial = pmu_trial_run(!sampling.with_stacks);
    AUTO_POINTER(error_free) struct error *refusal = NULL;
    if (trial.state == PMU_WORKS || trial.state == PMU_REFUSED) {
        sampling.events = "cycles";
        state->setup.default_level = trial.precise_level;
        if (!(refusal = perf_setup_open(&state->setup, &sampling, target)))
            return NULL;
        perf_setup_close(&state->setup);
    }
    sampling.events = "cpu-clock";
    AUTO_POINTER(error_free) struct error *error = perf_setup_open(&state->setup, &sampling, target);
    if (error)
        return refusal && !perf_failure_is_unsupported(refusal->number) ? TAKE(refusal) : TAKE(error);
    explain_clock(state->sink->writer, trial.state);
    return NULL;
}

static const char *driver_of(const struct sampled_event *sampled)
{
    return sampled->request.attributes.precise_ip && sampled->encoding->is_precise_by_ibs ? "ibs_op"
                                                                                          : sampled->encoding->driver;
}

static bool is_from_ibs(const struct sampled_event *sampled)
{
    return driver_of(sampled) && text_starts_with(driver_of(sampled), "ibs_");
}

static struct event_record record_of(const struct sampled_event *sampled)
{
    const struct event *event = sampled->request.event;
    const struct event_encoding *encoding = sampled->encoding;
    const struct perf_event_attr *attributes = &sampled->request.attributes;
    bool is_ibs = is_from_ibs(sampled);
    uint64_t flags =
        (event->is_time ? EVENT_IS_TIME : 0) | (event->has_no_skid ? EVENT_NO_SKID : 0) |
        (attributes->exclude_kernel ? EVENT_NO_KERNEL : 0) | (attributes->exclude_user ? EVENT_NO_USER : 0) |
        (sampled->request.kernel_refused ? EVENT_KERNEL_REFUSED : 0) | (event->is_hardware ? EVENT_IS_HARDWARE : 0) |
        (is_ibs ? EVENT_AT_DISPATCH : 0) | (event->is_on_some_cores ? EVENT_ON_SOME_CORES : 0);
    unsigned level = attributes->precise_ip;
    return (struct event_record){.name = event->name,
                                 .flags = flags,
                                 .frequency = attributes->freq ? attributes->sample_freq : 0,
                                 .pmu = encoding->pmu,
                                 /* Arm's driver accepts any level, and ignores it. */
                                 .precise_level = is_ibs ? level : MIN(level, encoding->most_precise),
                                 .driver = event->is_hardware ? driver_of(sampled) : NULL};
}

static void write_events(const struct perf_state *state)
{
    vector_each (sampled, &state->setup.sampled_events) {
        struct record record = {.type = RECORD_EVENT, .event = record_of(sampled)};
        record.event.id = (uint64_t)(sampled - state->setup.sampled_events.items);
        writer_add(state->sink->writer, &record);
    }
}

/* Opens a counter of CPU time. It counts time in the kernel too, even for a user who may not sample there. */
static int open_clock(pid_t pid)
{
    static const struct event clock = {.modifiers.user = true};
    struct perf_request request = perf_request_for(
        &clock, &(struct event_encoding){.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_TASK_CLOCK}}, true);
    return perf_request_open(&request, pid, -1, -1);
}

static struct error *perf_open(const struct sampler_request *request, struct sampler **sampler)
{
    const struct sampling *sampling = request->sampling;
    const struct target *target = request->target;
    struct sample_sink *sink = request->sink;
    uint64_t before = clock_now();
    struct perf_state *state = memory_zeroed(1, sizeof *state);
    *state = (struct perf_state){.sampler = {.type = &perf_sampler},
                                 .sink = sink,
                                 .family.tree = &request->target->tree,
                                 .clock_fd = -1,
                                 .clock_shift = (uint64_t)process_clock_offset(0)};
    struct error *error =
        sampling->events ? perf_setup_open(&state->setup, sampling, target) : open_best_event(state, *sampling, target);
    if (error) {
        perf_free(&state->sampler);
        return error;
    }
    if (target->is_attached)
        perf_threads_replay(sink, target->pid, before);
    else
        state->clock_fd = open_clock(target->pid);
    if (state->setup.may_have_missed_threads)
        writer_add_diagnostic(sink->writer, DIAGNOSTIC_THREADS_MISSED, THREADS_MISSED_MESSAGE);
    if (sampling->with_stacks)
        writer_add_property(sink->writer, "wait-stacks", state->setup.has_switch_samples ? "switches" : "looks");
    sink->walker.is_told_of_mappings = true;
    state->intake = perf_intake_start(&state->setup);
    state->readings = (struct perf_readings){.setup = &state->setup,
                                             .intake = state->intake,
                                             .sink = sink,
                                             .read_at = before,
                                             .losses_recorded_at = before,
                                             .counted_until = before};
    state->threads.readings = &state->readings;
    state->switches = (struct perf_switches){.setup = &state->setup, .tracker = &sink->waits, .counted_since = before};
    wait_tracker_expect_switches(&sink->waits, state->setup.has_switch_records, before);
    write_events(state);
    *sampler = &state->sampler;
    return NULL;
}

static void perf_add_wakeups(struct sampler *sampler, poll_list *list)
{
    struct perf_state *state = (struct perf_state *)sampler;
    /* With stacks, every sample makes its ring readable. */
    if (state->setup.with_stacks && sink_patience(state->sink, clock_now()))
        return;
    /* So does every snapshot for the look-ahead, and the intake keeps a ring from overflowing meanwhile. */
    if (!state->setup.with_stacks && state->setup.has_look_ahead_event && !ahead_tracker_is_eager(state->sink->ahead))
        return;
    vector_each (buffer, &state->setup.buffers)
        if (buffer->ring_fd >= 0 && !buffer->hung_up_at && !buffer->is_for_switch_samples)
            vector_push(list, {.fd = buffer->ring_fd, .events = POLLIN});
}

static void deliver_throttle(struct perf_state *state, const struct perf_record *record, uint16_t event_id)
{
    uint64_t since = map_get(&state->throttled_since, record->stream, 0);
    bool starts = record->kind == PERF_THROTTLE;
    map_set(&state->throttled_since, record->stream, 0, starts ? record->time : 0);
    sink_add_loss(state->sink,
                  (struct loss_record){.time = record->time,
                                       .event = event_id,
                                       .kind = LOSS_THROTTLED,
                                       .count = starts,
                                       .duration = since && !starts ? saturating_subtract(record->time, since) : 0});
}

static void deliver_sample(struct perf_state *state, struct perf_record *record, const struct perf_descriptor *from)
{
    record->sample.event = from->event_id;
    const struct sampled_event *sampled = &state->setup.sampled_events.items[from->event_id];
    if (!record->sample.period && from->role != ROLE_LOOK_AHEAD)
        record->sample.period = sampled->request.event->period;
    if (from->role == ROLE_SAMPLES && !light_samples_admit(&state->light, sampled, &record->sample))
        return;
    perf_record_read_callers(record, &state->callers);
    struct snapshot snapshot = snapshot_of_sample(record->sample);
    struct perf_layout layout = {.sample_type = from->sample_type, .user_registers = state->setup.register_mask};
    perf_record_read_thread_state(record, &layout, state->sink->walker.convention, &snapshot);
    /* The kernel puts a precise address among the registers, but the chain begins where the interrupt came. */
    if (record->interrupted_at && record->interrupted_at != record->sample.address) {
        registers_set(&snapshot.registers, PROGRAM_COUNTER, record->interrupted_at);
        snapshot.is_after_sample = true;
    }
    if (from->role == ROLE_SWITCH_SAMPLES)
        perf_switches_take_snapshot(&state->switches, &snapshot);
    else if (from->role == ROLE_SAMPLES)
        sink_add_snapshot(state->sink, &snapshot);
    /* A walk needs the registers that go with its first instruction, and a precise sample's may be later. */
    bool can_start_walk = snapshot.stack.size && !sampled->request.attributes.precise_ip && !is_from_ibs(sampled);
    if (from->role == ROLE_LOOK_AHEAD)
        sink_offer_snapshot(state->sink, &snapshot, LOOK_AHEAD_PERIOD);
    else if (from->role == ROLE_SAMPLES && !from->event_id && !state->setup.has_look_ahead_event && can_start_walk)
        sink_offer_snapshot(state->sink, &snapshot, SECOND / state->setup.frequency);
}

static void deliver_overflow(struct perf_state *state, const struct perf_record *record, size_t buffer_index,
                             uint16_t event_id)
{
    struct perf_buffer *buffer = &state->setup.buffers.items[buffer_index];
    buffer->may_have_overflowed = true;
    wait_tracker_expect_switches(&state->sink->waits, state->sink->waits.knows_switches, record->time);
    /* The counters may hold later losses too. If all were read during this overflow, that has recorded its losses. */
    uint64_t most_lost = buffer->delivered_at < state->readings.losses_recorded_at ? 0 : record->lost;
    /* The record names whichever event wrote next, so it only serves where the kernel does not count by event. */
    if (!perf_readings_take_ring(&state->readings, buffer_index, record->time, most_lost))
        sink_add_loss(state->sink, (struct loss_record){.time = record->time,
                                                        .event = event_id,
                                                        .kind = LOSS_SAMPLES,
                                                        .count = record->lost,
                                                        .duration = loss_duration(buffer->delivered_at, record->time)});
}

static void deliver(struct perf_state *state, struct perf_record *record, size_t buffer_index)
{
    struct sample_sink *sink = state->sink;
    const struct perf_descriptor *descriptor = perf_setup_find(&state->setup, record->id);
    uint16_t event_id = descriptor->event_id;
    if (record->kind != PERF_SAMPLE) {
        /* The waits that have samples stand for those that lost theirs. */
        if (state->setup.buffers.items[buffer_index].is_for_switch_samples)
            return;
        perf_family_follow(&state->family, record);
        perf_threads_follow(&state->threads, record, buffer_index);
        perf_switches_follow(&state->switches, record);
    }
    switch (record->kind) {
    case PERF_SAMPLE:
        deliver_sample(state, record, descriptor);
        break;
    case PERF_MAPPING:
        capture_mapping(sink->capture, &record->mapping);
        break;
    case PERF_NAME:
        if (record->name.is_exec)
            capture_exec(sink->capture, (uint32_t)record->name.thread.pid, record->time);
        writer_add(sink->writer, &(struct record){.type = RECORD_THREAD_NAME, .thread_name = record->name.thread});
        break;
    case PERF_FORK:
        capture_fork(sink->capture, &record->task);
        break;
    case PERF_EXIT:
        light_samples_forget(&state->light, (uint32_t)record->task.tid, state->setup.sampled_events.count);
        capture_exit(sink->capture, (uint32_t)record->task.pid, (uint32_t)record->task.tid);
        break;
    case PERF_LOST:
        deliver_overflow(state, record, buffer_index, event_id);
        break;
    case PERF_THROTTLE:
    case PERF_UNTHROTTLE:
        deliver_throttle(state, record, event_id);
        break;
    case PERF_LOST_SAMPLES:
        /* Intel's driver drops a PEBS record that it cannot assign to one event, and no counter of losses has it. */
        sink_add_loss(sink, (struct loss_record){.time = record->time,
                                                 .event = event_id,
                                                 .kind = LOSS_SAMPLES,
                                                 .count = record->lost,
                                                 .duration = 1,
                                                 .not_taken = true});
        break;
    case PERF_SWITCH:
    case PERF_KERNEL_SYMBOL:
    case PERF_OTHER:
        break;
    }
}

/* Events differ in whether their samples have a period. Every sample starts with its event's id. */
static uint64_t sample_type_of(const struct perf_state *state, struct bytes record)
{
    struct cursor cursor = cursor_over(record);
    cursor_take(&cursor, PERF_HEADER_SIZE);
    return perf_setup_find(&state->setup, cursor_u64(&cursor))->sample_type;
}

static bool parse(const struct perf_state *state, struct bytes bytes, struct perf_record *record)
{
    bool is_sound = perf_record_parse(bytes, sample_type_of(state, bytes), record);
    perf_record_shift(record, state->clock_shift);
    return is_sound;
}

static void deliver_queued(void *state, struct bytes bytes, uint32_t buffer_index, uint64_t time)
{
    struct perf_record record;
    parse(state, bytes, &record);
    deliver(state, &record, buffer_index);
    ((struct perf_state *)state)->setup.buffers.items[buffer_index].delivered_at = time;
}

static void queue_ring(struct perf_state *state, size_t buffer_index)
{
    struct perf_buffer *buffer = &state->setup.buffers.items[buffer_index];
    struct bytes taken =
        perf_intake_take(state->intake, buffer_index, &state->queue.bytes, &buffer->may_have_overflowed);
    for (struct cursor records = cursor_over(taken); cursor_left(&records);) {
        struct bytes bytes = perf_record_take(&records);
        struct perf_record record;
        if (parse(state, bytes, &record))
            perf_queue_add_in_place(&state->queue, bytes, (uint32_t)buffer_index, record.time);
    }
}

/*
 * Once no task is left, a ring's descriptor would end every wait at once. Asking also uses up a ring's wakeup, so this
 * leaves alone those that have records, and comes before the rings are taken.
 */
static void find_hung_up_rings(struct perf_state *state)
{
    AUTO(vector_free) poll_list rings = {0};
    vector_each (buffer, &state->setup.buffers)
        vector_push(&rings, {.fd = buffer->hung_up_at || perf_ring_used(&buffer->ring) ? -1 : buffer->ring_fd});
    if (poll(rings.items, (nfds_t)rings.count, 0) <= 0)
        return;
    for (size_t i = 0; i < rings.count; i++)
        if (rings.items[i].revents)
            state->setup.buffers.items[i].hung_up_at = clock_now();
}

/* Whatever caused a record from before the horizon was written before that too, so it is in some ring by now. */
static void perf_drain(struct sampler *sampler, uint64_t horizon)
{
    struct perf_state *state = (struct perf_state *)sampler;
    find_hung_up_rings(state);
    for (size_t i = 0; i < state->setup.buffers.count; i++)
        queue_ring(state, i);
    perf_queue_deliver_until(&state->queue, horizon, deliver_queued, state);
    perf_switches_regulate(&state->switches, horizon);
    /* No record tells of the samples that the kernel had no time to take, nor of an overflow at the very end. */
    perf_readings_take_if_due(&state->readings, horizon);
    perf_threads_update(&state->threads, horizon);
}

static uint64_t perf_cpu_time(struct sampler *sampler)
{
    uint64_t time = 0;
    return read(((struct perf_state *)sampler)->clock_fd, &time, sizeof time) == sizeof time ? time : 0;
}

static bool perf_has_survivors(struct sampler *sampler)
{
    struct pollfd ring = {.fd = ((struct perf_state *)sampler)->setup.buffers.items->ring_fd, .events = 0};
    return poll(&ring, 1, 0) == 0;
}

static void perf_stop(struct sampler *sampler)
{
    struct perf_state *state = (struct perf_state *)sampler;
    perf_setup_enable(&state->setup, ROLE_CLOCK, false);
    vector_each (descriptor, &state->setup.descriptors)
        ioctl(descriptor->fd, PERF_EVENT_IOC_DISABLE, 0);
    perf_readings_take_all(&state->readings, state->sink->until);
    perf_drain(sampler, state->sink->until);
    /* A program that is still running has gone on losing samples since the recording's end. */
    perf_readings_record_losses(&state->readings,
                                perf_has_survivors(sampler) ? state->readings.counted_until : state->sink->until);
    perf_threads_finish(&state->threads);
}

const struct sampler_type perf_sampler = {
    .name = "perf",
    .capabilities = SAMPLER_TAKES_CALL_STACKS | SAMPLER_TAKES_ANY_EVENT | SAMPLER_ATTACHES_TO_ANY_PROCESS |
                    SAMPLER_OFFERS_SNAPSHOTS | SAMPLER_TELLS_OF_FORKS,
    .highest_frequency = FREQUENCY_MAX, /* The kernel has a limit, which is read when the events are opened. */
    .open = perf_open,
    .add_wakeups = perf_add_wakeups,
    .drain = perf_drain,
    .cpu_time = perf_cpu_time,
    .has_survivors = perf_has_survivors,
    .stop = perf_stop,
    .free = perf_free,
};
