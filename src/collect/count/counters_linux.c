#include "collect/count/counters.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/events/perf_open.h"
#include "collect/events/pmu.h"
#include "collect/events/pmu_trial.h"
#include "recording/event_traits.h"

#include <errno.h>
#include <unistd.h>

/* A counter that works may well count nothing in less time than this. */
#define TIME_FOR_A_COUNT (20 * MILLISECOND)

/* Counters are read one after another, so their times never quite agree with the clock's. */
#define ALL_OF_CLOCK 0.98

struct counter_values {
    uint64_t value, enabled, running;
};

static const struct event clock_event = {
    .encodings = {{.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_TASK_CLOCK}}}, .encoding_count = 1};

/* This is the `event` of the counters of CPU time that a hybrid CPU needs. */
#define OWN_CLOCK SIZE_MAX

/* One encoding of one event, in one thread and all that it starts. */
struct counter {
    int fd, cpu;
    pid_t thread;
    size_t event, encoding;
    struct counter_values latest, at_start, sum;
};

struct open_status {
    int failure;
    bool kernel_refused, group_refused;
};

struct counters {
    const struct event_set *events;
    bool at_exec;
    VECTOR(struct counter) all;
    struct open_status *open_statuses;
};

/*
 * Returns the descriptor of the first counter, from `first` on, that is in the event's group and on the same PMU, or
 * -1.
 */
static int group_of(const struct counters *counters, size_t first, const struct event *event,
                    const struct event_encoding *encoding, int cpu)
{
    for (size_t i = first; i < counters->all.count; i++) {
        const struct event *other = &counters->events->all.items[counters->all.items[i].event];
        if (other->leader == event->leader && other->encodings[counters->all.items[i].encoding].pmu == encoding->pmu &&
            counters->all.items[i].cpu == cpu)
            return counters->all.items[i].fd;
    }
    return -1;
}

/* Returns 0 or an errno. `first` is where the thread's counters begin. */
static int open_encoding(struct counters *counters, struct counter counter, size_t first, struct open_status *status)
{
    const struct event *event = counter.event == OWN_CLOCK ? &clock_event : &counters->events->all.items[counter.event];
    const struct event_encoding *encoding = &event->encodings[counter.encoding];
    struct perf_request request = perf_request_for(event, encoding, counters->at_exec);
    request.attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    for (counter.cpu = FIRST_PLACE; encoding_next_cpu(encoding, &counter.cpu);) {
        counter.fd = perf_request_open(&request, counter.thread, counter.cpu,
                                       group_of(counters, first, event, encoding, counter.cpu));
        status->kernel_refused = request.kernel_refused;
        status->group_refused = request.group_refused;
        if (counter.fd < 0)
            return -counter.fd;
        vector_push(&counters->all, counter);
    }
    return 0;
}

static struct error *open_in_thread(struct counters *counters, pid_t thread)
{
    size_t first = counters->all.count;
    bool is_hybrid = false;
    for (size_t i = 0; i < counters->events->all.count; i++) {
        const struct event *event = &counters->events->all.items[i];
        struct open_status *status = &counters->open_statuses[i];
        status->failure = event->encoding_count ? status->failure : ENOENT;
        for (size_t j = 0; j < event->encoding_count && !status->failure; j++) {
            int failure =
                open_encoding(counters, (struct counter){.thread = thread, .event = i, .encoding = j}, first, status);
            if (failure == ESRCH)
                return NULL;
            if (failure == EMFILE || failure == ENFILE || failure == ENOMEM)
                return error_system(failure, "cannot open a counter for each event and thread");
            status->failure = failure;
            is_hybrid |= !failure && event->encodings[j].pmu;
        }
    }
    if (is_hybrid)
        open_encoding(counters, (struct counter){.thread = thread, .event = OWN_CLOCK}, counters->all.count,
                      &(struct open_status){0});
    return NULL;
}

static struct error *open_all(void *context, const thread_list *threads)
{
    vector_each (thread, threads)
        TRY(open_in_thread(context, *thread));
    return NULL;
}

static void close_all(void *context)
{
    struct counters *counters = context;
    vector_each (counter, &counters->all)
        file_close(&counter->fd);
    counters->all.count = 0;
}

struct error *counters_open(const struct event_set *events, const struct target *target, struct counts *counts,
                            struct counters **opened)
{
    AUTO_POINTER(counters_free) struct counters *counters = memory_zeroed(1, sizeof *counters);
    *counters = (struct counters){.events = events,
                                  .at_exec = !target->is_attached,
                                  .open_statuses = memory_zeroed(events->all.count, sizeof(struct open_status))};
    bool may_have_missed;
    TRY(target_open_on_threads(target, open_all, close_all, counters, &may_have_missed));
    if (may_have_missed)
        counts_add_diagnostic(counts, DIAGNOSTIC_THREADS_MISSED, THREADS_MISSED_MESSAGE);
    for (size_t i = 0; !counters->all.count && i < events->all.count; i++)
        if (!perf_failure_is_unsupported(counters->open_statuses[i].failure) && counters->open_statuses[i].failure &&
            !counters_can_count(&clock_event))
            return error_context(perf_failure_explain(&events->all.items[i], counters->open_statuses[i].failure),
                                 "cannot count events");
    *opened = TAKE(counters);
    return NULL;
}

void counters_read(struct counters *counters)
{
    vector_each (counter, &counters->all) {
        struct counter_values values;
        if (read(counter->fd, &values, sizeof values) == sizeof values)
            counter->latest = values;
    }
}

/*
 * Returns the CPU time in which an event was enabled. A thread's counters for several kinds of core are each enabled
 * whenever it runs. But the kernel may lose that time when a child ends on another kind, which only a clock shows.
 */
static uint64_t enabled_time(const struct counters *counters, size_t event, bool in_spans)
{
    uint64_t enabled = 0, running = 0, by_clock = 0;
    const struct counter *last = NULL;
    vector_each (counter, &counters->all) {
        const struct counter_values *values = in_spans ? &counter->sum : &counter->latest;
        by_clock += counter->event == OWN_CLOCK ? values->enabled : 0;
        if (counter->event != event)
            continue;
        enabled += last && last->thread == counter->thread ? 0 : values->enabled;
        running += values->running;
        last = counter;
    }
    enabled = MAX(enabled, running);
    return (double)enabled < ALL_OF_CLOCK * (double)by_clock ? by_clock : enabled;
}

uint64_t counters_cpu_time(const struct counters *counters)
{
    return counters->all.count ? enabled_time(counters, counters->all.items->event, false) : 0;
}

void counters_start(struct counters *counters)
{
    vector_each (counter, &counters->all)
        counter->at_start = counter->latest;
}

void counters_stop(struct counters *counters)
{
    vector_each (counter, &counters->all) {
        counter->sum.value += counter->latest.value - counter->at_start.value;
        counter->sum.enabled += counter->latest.enabled - counter->at_start.enabled;
        counter->sum.running += counter->latest.running - counter->at_start.running;
    }
}

/* A count of 0 is a result only if the counter can be trusted. */
static void judge_zeros(const struct counters *counters, struct count *result, struct counts *counts)
{
    bool has_zero = false, has_count = false;
    for (size_t i = 0; i < counters->events->all.count; i++) {
        bool has_run = event_needs_core_pmu(&counters->events->all.items[i]) && !result[i].status && result[i].running;
        has_zero |= has_run && !result[i].value;
        has_count |= has_run && result[i].value;
    }
    bool is_dead = has_zero && !has_count && pmu_trial_run(false).state == PMU_DOES_NOT_COUNT;
    for (size_t i = 0; has_zero && i < counters->events->all.count; i++) {
        const struct event *event = &counters->events->all.items[i];
        if (!event_needs_core_pmu(event) || result[i].status || !result[i].running || result[i].value ||
            (!is_dead && result[i].running < TIME_FOR_A_COUNT))
            continue;
        bool has_user_code = event->modifiers.user || (!event->modifiers.kernel && !event->modifiers.hypervisor);
        if (is_dead || (has_user_code && event_always_occurs(event->name))) {
            result[i].status = COUNT_NOT_COUNTED;
            result[i].reason =
                is_dead ? pmu_state_describe(PMU_DOES_NOT_COUNT) : "its counter opened, but never counted";
            counts_add_diagnostic(
                counts, DIAGNOSTIC_SILENT_EVENT,
                "Hardware events opened, but never counted. Some VMs offer counters that do not work; "
                "their host must pass the PMU through.");
        } else {
            counts_add_diagnostic(counts, DIAGNOSTIC_SILENT_EVENT,
                                  "The counter of %s stayed at 0. Either the event did not occur, or this machine "
                                  "accepts it without counting it, as some VMs do.",
                                  event->name);
        }
    }
}

struct count *counters_result(const struct counters *counters, struct counts *counts)
{
    struct count *result = arena_zeroed(&counts->arena, counters->events->all.count, sizeof *result);
    for (size_t i = 0; i < counters->events->all.count; i++) {
        const struct event *event = &counters->events->all.items[i];
        struct open_status status = counters->open_statuses[i];
        result[i] = (struct count){.name = arena_intern(&counts->arena, event->name),
                                   .is_time = event->is_time,
                                   .kernel_refused = status.kernel_refused && !event->is_time,
                                   .pmus = arena_zeroed(&counts->arena, ENCODING_LIMIT, sizeof(struct pmu_count)),
                                   .pmu_count = event->encodings->pmu ? event->encoding_count : 0,
                                   .is_on_some_cores = event->is_on_some_cores,
                                   .enabled = enabled_time(counters, i, true)};
        for (size_t j = 0; j < event->encoding_count; j++)
            result[i].pmus[j].pmu = arena_intern(&counts->arena, event->encodings[j].pmu);
        if (status.failure) {
            result[i].status = perf_failure_is_unsupported(status.failure) ? COUNT_UNSUPPORTED : COUNT_NOT_COUNTED;
            result[i].reason = arena_intern(&counts->arena, perf_failure_reason(event, status.failure).cause);
        }
        if (status.failure && status.group_refused) {
            result[i].status = COUNT_NOT_COUNTED;
            result[i].reason = GROUP_REFUSED_CAUSE;
        }
    }
    vector_each (counter, &counters->all) {
        if (counter->event == OWN_CLOCK)
            continue;
        struct count *count = &result[counter->event];
        count->value += counter->sum.value;
        count->pmus[counter->encoding].value += counter->sum.value;
        count->running += counter->sum.running;
    }
    judge_zeros(counters, result, counts);
    return result;
}

void counters_free(struct counters *counters)
{
    if (!counters)
        return;
    close_all(counters);
    vector_free(&counters->all);
    free(counters->open_statuses);
    free(counters);
}

bool counters_can_count(const struct event *event)
{
    struct perf_request request = perf_request_for(event, event->encodings, true);
    int cpu = FIRST_PLACE;
    AUTO_CLOSE int fd = event->encoding_count && encoding_next_cpu(event->encodings, &cpu)
                            ? perf_request_open(&request, 0, cpu, -1)
                            : -1;
    return fd >= 0;
}
