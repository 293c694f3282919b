#include "collect/count/counters.h"

#include "base/file.h"
#include "collect/events/perf_open.h"

#include <errno.h>
#include <unistd.h>

struct counter_values {
    uint64_t value, enabled, running;
};

/* One encoding of one event, in one thread and all that it starts. */
struct counter {
    int fd;
    size_t event, encoding;
    struct counter_values latest, at_start, sum;
};

struct open_status {
    int failure;
    bool kernel_refused;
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
                    const struct event_encoding *encoding)
{
    for (size_t i = first; i < counters->all.count; i++) {
        const struct event *other = &counters->events->all.items[counters->all.items[i].event];
        if (other->leader == event->leader && other->encodings[counters->all.items[i].encoding].pmu == encoding->pmu)
            return counters->all.items[i].fd;
    }
    return -1;
}

static struct error *open_in_thread(struct counters *counters, pid_t thread)
{
    size_t first = counters->all.count;
    for (size_t i = 0; i < counters->events->all.count; i++) {
        const struct event *event = &counters->events->all.items[i];
        struct open_status *status = &counters->open_statuses[i];
        status->failure = event->encoding_count ? status->failure : ENOENT;
        for (size_t j = 0; j < event->encoding_count && !status->failure; j++) {
            struct perf_request request = perf_request_for(event, &event->encodings[j], counters->at_exec);
            request.attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
            int fd = perf_request_open(&request, thread, -1, group_of(counters, first, event, &event->encodings[j]));
            if (fd == -ESRCH)
                return NULL;
            if (fd == -EMFILE || fd == -ENFILE || fd == -ENOMEM)
                return error_system(-fd, "cannot open a counter for each event and thread");
            if (fd >= 0)
                vector_push(&counters->all, {.fd = fd, .event = i, .encoding = j});
            *status = (struct open_status){.failure = fd < 0 ? -fd : 0, .kernel_refused = request.kernel_refused};
        }
    }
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
    static const struct event clock = {
        .encodings = {{.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_TASK_CLOCK}}}, .encoding_count = 1};
    for (size_t i = 0; !counters->all.count && i < events->all.count; i++)
        if (!perf_failure_is_unsupported(counters->open_statuses[i].failure) && counters->open_statuses[i].failure &&
            !counters_can_count(&clock))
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

uint64_t counters_cpu_time(const struct counters *counters)
{
    /* A task's counter is enabled only while the task runs. */
    const struct counter *first = counters->all.items;
    uint64_t time = 0;
    vector_each (counter, &counters->all)
        if (counter->event == first->event && counter->encoding == first->encoding)
            time += counter->latest.enabled;
    return time;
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
                                   .pmu_count = event->encoding_count > 1 ? event->encoding_count : 0};
        for (size_t j = 0; j < event->encoding_count; j++)
            result[i].pmus[j].pmu = arena_intern(&counts->arena, event->encodings[j].pmu);
        if (status.failure) {
            result[i].status = perf_failure_is_unsupported(status.failure) ? COUNT_UNSUPPORTED : COUNT_NOT_COUNTED;
            result[i].reason = arena_intern(&counts->arena, perf_failure_reason(event, status.failure).cause);
        }
    }
    vector_each (counter, &counters->all) {
        struct count *count = &result[counter->event];
        count->value += counter->sum.value;
        count->pmus[counter->encoding].value += counter->sum.value;
        /* On a hybrid CPU, the counter of each kind of core is enabled all the time, and runs for a part of it. */
        count->running += counter->sum.running;
        count->enabled += counter->encoding ? 0 : counter->sum.enabled;
    }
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
    AUTO_CLOSE int fd = event->encoding_count ? perf_request_open(&request, 0, -1, -1) : -1;
    return fd >= 0;
}
