#include "collect/sample/dtrace/dtrace_sampler.h"

#include "base/clock.h"
#include "collect/sample/dtrace/dtrace_state.h"

/* dtrace prints one CPU's buffer after another's, so lines are out of order by a few of its turns. */
#define DISORDER (100 * MILLISECOND)
/* dtrace prints the time every second. If that stops coming, the runtimes' files must still be read. */
#define LAG_LIMIT (5 * SECOND)
#define SILENCE_LIMIT (10 * SECOND)
#define STOP_LIMIT (120 * SECOND)
#define TICK (50 * MILLISECOND)

static void dtrace_free(struct sampler *sampler)
{
    struct dtrace_state *state = (struct dtrace_state *)sampler;
    dtrace_run_free(&state->run);
    dtrace_processes_free(&state->processes);
    dtrace_kernel_free(&state->kernel);
    dtrace_stacks_free(&state->stacks);
    vector_free(&state->batch);
    free(state);
}

static struct error *dtrace_open(const struct sampler_request *request, struct sampler **sampler)
{
    const struct sampling *sampling = request->sampling;
    const struct target *target = request->target;
    uint64_t rate = sampling->frequency;
    struct dtrace_state *state = memory_zeroed(1, sizeof *state);
    *state = (struct dtrace_state){.sampler = {.type = &dtrace_sampler},
                                   .sink = request->sink,
                                   .processes.sink = request->sink,
                                   .stacks.convention = sampling->with_stacks ? request->sink->walker.convention : NULL,
                                   .period = SECOND / rate};
    struct error *error =
        dtrace_run_start(&state->run, (struct dtrace_settings){.pid = target->pid,
                                                               .rate = rate,
                                                               .without_sudo = sampling->without_sudo,
                                                               .with_stacks = state->stacks.convention});
    if (error) {
        dtrace_free(&state->sampler);
        return error;
    }
    state->clock = dtrace_clock_start(&state->run.ready, state->run.started);
    state->ready_at = state->newest = dtrace_clock_convert(&state->clock, state->run.ready.time);
    state->unscanned_pid = (uint32_t)target->pid;
    /* A look at a blocked thread would be far ahead of the samples. */
    request->sink->waits.accounts.with_stacks = false;
    *sampler = &state->sampler;
    return NULL;
}

static void dtrace_add_wakeups(struct sampler *sampler, poll_list *list)
{
    const struct dtrace_supervisor *supervisor = &((struct dtrace_state *)sampler)->run.supervisor;
    vector_push(list, {.fd = supervisor->output_fd, .events = POLLIN});
    vector_push(list, {.fd = supervisor->errors_fd, .events = POLLIN});
}

static void take_sample(struct dtrace_state *state, const struct dtrace_line *line, uint64_t time)
{
    AUTO_FREE struct dtrace_stack *stack = dtrace_stacks_take(&state->stacks, line);
    if (time < state->sink->from || time >= state->sink->until)
        return;
    if (line->kind == DTRACE_VOID_SAMPLE)
        state->void_samples++;
    else
        vector_push(&state->batch, {.stack = TAKE(stack),
                                    .sample = {.time = time,
                                               .address = line->address,
                                               .period = state->period,
                                               .pid = line->pid,
                                               .tid = line->tid,
                                               .mode = line->is_kernel ? MODE_KERNEL : MODE_USER}});
}

static void take_line(struct dtrace_state *state, const struct dtrace_line *line, uint64_t now)
{
    uint64_t time = dtrace_clock_convert(&state->clock, line->time);
    bool is_timely = time >= state->run.started && time <= now + DISORDER;
    switch (line->kind) {
    case DTRACE_SAMPLE:
    case DTRACE_VOID_SAMPLE:
        if (is_timely)
            take_sample(state, line, time);
        state->mistimed_samples += !is_timely;
        break;
    case DTRACE_CLOCK:
        dtrace_clock_adjust(&state->clock, line);
        break;
    case DTRACE_END:
        state->saw_end = true;
        break;
    case DTRACE_KERNEL_NAME:
        dtrace_kernel_add_name(&state->kernel, line);
        return;
    case DTRACE_REGISTERS:
    case DTRACE_STACK_WORDS:
    case DTRACE_CALLER:
        if (state->stacks.convention)
            dtrace_stacks_add(&state->stacks, line);
        state->malformed_lines += !state->stacks.convention;
        return;
    default:
        state->malformed_lines += line->kind != DTRACE_BLANK;
        return;
    }
    if (is_timely)
        state->newest = MAX(state->newest, time);
}

static int by_time(const void *left, const void *right)
{
    ORDER_BY(((const struct dtrace_sample *)left)->sample.time, ((const struct dtrace_sample *)right)->sample.time);
    return 0;
}

static void deliver_sample(struct dtrace_state *state, const struct sample *sample, const struct dtrace_stack *stack)
{
    dtrace_processes_prepare_for(&state->processes, sample);
    /* Who names the kernel is decided at the end, when dtrace has given its names. */
    if (sample->mode == MODE_KERNEL)
        dtrace_kernel_add_sample(&state->kernel, sample->address);
    struct snapshot snapshot = snapshot_of_sample(*sample);
    if (stack)
        dtrace_stack_fill(stack, state->stacks.convention, &snapshot);
    state->samples_without_stack += state->stacks.convention && !snapshot.stack.size;
    sink_add_snapshot(state->sink, &snapshot);
}

static void deliver(struct dtrace_state *state)
{
    uint64_t now = clock_now();
    state->batch.count = 0;
    for (struct dtrace_line line; dtrace_run_next_line(&state->run, &line);)
        take_line(state, &line, now);
    vector_sort(&state->batch, by_time);
    vector_each (each, &state->batch) {
        deliver_sample(state, &each->sample, each->stack);
        free(each->stack);
    }
    uint64_t drops = state->run.counts[DTRACE_SAYS_DROPS];
    sink_add_loss(state->sink, (struct loss_record){.time = MIN(now, state->sink->until - 1),
                                                    .event = 0,
                                                    .kind = LOSS_SAMPLES,
                                                    .count = drops - state->drops_recorded});
    state->drops_recorded = drops;
}

static uint64_t dtrace_delivered_until(struct sampler *sampler, uint64_t horizon)
{
    const struct dtrace_state *state = (struct dtrace_state *)sampler;
    uint64_t until = MAX(saturating_subtract(state->newest, DISORDER), saturating_subtract(horizon, LAG_LIMIT));
    return state->is_over ? horizon : MIN(until, horizon);
}

static void dtrace_drain(struct sampler *sampler, uint64_t horizon)
{
    struct dtrace_state *state = (struct dtrace_state *)sampler;
    if (state->is_over)
        return;
    if (state->unscanned_pid)
        dtrace_processes_watch(&state->processes, state->unscanned_pid);
    state->unscanned_pid = 0;
    dtrace_run_read(&state->run, 0);
    deliver(state);
    dtrace_processes_update(&state->processes, dtrace_delivered_until(sampler, horizon));
    if (dtrace_run_has_ended(&state->run))
        dtrace_finish(state);
}

static bool dtrace_has_survivors(struct sampler *sampler)
{
    return dtrace_processes_any_alive(&((struct dtrace_state *)sampler)->processes);
}

/* The last samples and the kernel's names come only now. */
static void dtrace_stop(struct sampler *sampler)
{
    struct dtrace_state *state = (struct dtrace_state *)sampler;
    if (state->is_over)
        return;
    state->is_stopping = true;
    dtrace_supervisor_ask_to_stop(&state->run.supervisor);
    uint64_t asked = clock_now(), heard = asked;
    for (uint64_t now = asked;
         !dtrace_run_has_ended(&state->run) && now - heard < SILENCE_LIMIT && now - asked < STOP_LIMIT;
         now = clock_now()) {
        uint64_t newest = state->newest;
        bool has_news = dtrace_run_read(&state->run, TICK);
        deliver(state);
        /* Lines from long after the request are no progress towards an end. */
        if (has_news && (state->newest == newest || state->newest < asked + SECOND))
            heard = clock_now();
    }
    dtrace_finish(state);
}

const struct sampler_type dtrace_sampler = {
    .name = "dtrace",
    .capabilities = SAMPLER_TAKES_CALL_STACKS | SAMPLER_ATTACHES_TO_ANY_PROCESS | SAMPLER_NAMES_KERNEL_CODE,
    .highest_frequency = 4999,
    .frequency_limit = {.hertz = 5000, .imposed_by = "DTrace"},
    .open = dtrace_open,
    .add_wakeups = dtrace_add_wakeups,
    .drain = dtrace_drain,
    .delivered_until = dtrace_delivered_until,
    .has_survivors = dtrace_has_survivors,
    .stop = dtrace_stop,
    .free = dtrace_free,
};
