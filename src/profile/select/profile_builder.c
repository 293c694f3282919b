#include "profile/select/profile_builder.h"

#include "base/clock.h"
#include "profile/select/attribution.h"
#include "profile/select/jit_selection.h"
#include "profile/select/thread_selection.h"
#include "profile/select/walk_sums.h"

enum { RECORDED_DIAGNOSTIC_LIMIT = 100 };

struct profile_builder *profile_builder_new(struct recording_store *store, const struct selection *selection,
                                            enum detail detail)
{
    struct profile *profile = memory_zeroed(1, sizeof *profile);
    *profile = (struct profile){.store = store, .selection = *selection, .detail = detail};
    struct profile_builder builder = {.profile = profile,
                                      .codes.profile = profile,
                                      .calls.calls = &profile->calls,
                                      .timeline.timeline = &profile->timeline};
    return memory_copy(&builder, sizeof builder);
}

/* A hybrid CPU's events of one name share a column. An event that was asked for twice has two. */
static struct profile_event *column_for(struct profile *profile, const struct loaded_recording *recording,
                                        const struct event_record *event)
{
    size_t repeats = 0;
    for (const struct event_record *earlier = recording->events.items; earlier < event; earlier++)
        repeats += earlier->name == event->name && earlier->pmu == event->pmu;
    vector_each (column, &profile->events)
        if (column->name == event->name && repeats-- == 0)
            return column;
    if (profile->recording_count)
        return NULL;
    vector_push(&profile->events, {.name = event->name,
                                   .driver = event->driver,
                                   .frequency = event->frequency,
                                   .precise_level = event->precise_level});
    return vector_last(&profile->events);
}

static struct error *match_events(struct profile *profile, const struct loaded_recording *recording,
                                  struct map *columns)
{
    if (profile->selection.waits) {
        if (!profile->events.count)
            vector_push(&profile->events, {.name = "blocked", .flags = EVENT_IS_TIME | EVENT_NO_SKID});
        map_set(columns, 0, 0, 1);
        return NULL;
    }
    AUTO(map_free) struct map used = {0};
    vector_each (event, &recording->events) {
        struct profile_event *column = column_for(profile, recording, event);
        if (!column)
            return error_new("it samples \"%s\", and the first recording does not", event->name);
        column->flags |= event->flags;
        column->precise_level = MIN(column->precise_level, event->precise_level);
        column->driver = column->driver == event->driver ? column->driver : NULL;
        bool is_new_pmu = event->pmu;
        vector_each (share, &column->pmus)
            is_new_pmu &= share->pmu != event->pmu;
        if (is_new_pmu)
            vector_push(&column->pmus, {.pmu = event->pmu});
        map_set(columns, event->id, 0, (uint64_t)(column - profile->events.items) + 1);
        map_set(&used, (uint64_t)(column - profile->events.items), 0, 1);
    }
    vector_each (column, &profile->events)
        if (recording->events.count && !map_get(&used, (uint64_t)(column - profile->events.items), 0))
            return error_new("it does not sample \"%s\", as the first recording does", column->name);
    return NULL;
}

static struct error *match_machine(struct profile *profile, const struct loaded_recording *recording)
{
    const char *first = profile->properties.architecture, *own = recording->properties.architecture;
    if (first && own && first != own)
        return error_new("it is from %s, and the first recording is from %s", own, first);
    if (!first) {
        profile->properties = recording->properties;
        profile->isa = isa_find(own);
    }
    return NULL;
}

static void add_diagnostic(struct profile *profile, struct diagnostic_record diagnostic)
{
    vector_each (known, &profile->recorded_diagnostics)
        if (known->code == diagnostic.code && known->message == diagnostic.message)
            return;
    if (profile->recorded_diagnostics.count < RECORDED_DIAGNOSTIC_LIMIT)
        vector_push(&profile->recorded_diagnostics, diagnostic);
}

static void add_problems(struct profile *profile, const struct loaded_recording *recording)
{
    vector_push(&profile->endings, recording->ending);
    profile->damage.truncated_recordings += recording->damage.truncated_recordings;
    profile->damage.frames += recording->damage.frames;
    profile->damage.records += recording->damage.records;
    vector_each (diagnostic, &recording->diagnostics)
        add_diagnostic(profile, *diagnostic);
}

/* Nothing tells just when samples were lost, so they are spread evenly over the time in which they may have been. */
static double selected_part_of(const struct loss_record *loss, const struct loaded_recording *recording,
                               const window_list *windows)
{
    uint64_t earliest = saturating_subtract(loss->time, loss->duration ? loss->duration : SECOND);
    struct window span = {.start = MAX(earliest, saturating_add(recording->start, recording->delay)),
                          .end = loss->time};
    if (span.start >= span.end)
        return windows_hold(windows, loss->time);
    return (double)windows_overlap(windows, span) / (double)(span.end - span.start);
}

static void add_losses(struct profile *profile, const struct loaded_recording *recording, const window_list *windows,
                       const struct map *columns)
{
    /* Each loss passes on what rounding leaves of it, or many losses of one sample would come to nothing. */
    AUTO_FREE double *left_over = memory_zeroed(profile->events.count, sizeof *left_over);
    vector_each (loss, &recording->losses) {
        uint64_t column = map_get(columns, loss->event, 0);
        if (!column)
            continue;
        struct profile_event *event = &profile->events.items[column - 1];
        if (loss->kind == LOSS_SAMPLES) {
            double part = selected_part_of(loss, recording, windows);
            uint64_t count = loss->count;
            if (part < 1) {
                double exact = part * (double)loss->count + left_over[column - 1];
                count = exact < (double)loss->count ? (uint64_t)MAX(exact + 0.5, 0) : loss->count;
                left_over[column - 1] = exact - (double)count;
            }
            event->unfiltered_lost += loss->count;
            event->lost += count;
            event->not_taken += loss->not_taken ? count : 0;
        }
        if (loss->kind == LOSS_THROTTLED && windows_hold(windows, loss->time)) {
            event->throttles += loss->count;
            event->throttled_time += loss->duration;
        }
    }
}

static void add_times(struct profile *profile, const struct loaded_recording *recording, const window_list *windows,
                      uint64_t last_sample)
{
    uint64_t end = MAX(recording->end ? recording->end : last_sample, recording->start);
    profile->duration += end - recording->start;
    vector_each (window, windows)
        profile->selected_duration += saturating_subtract(
            MIN(window->end, end), MAX(window->start, saturating_add(recording->start, recording->delay)));
    vector_each (activity, &recording->activities) {
        struct window span = {.start = saturating_subtract(activity->end, activity->duration), .end = activity->end};
        uint64_t inside = windows_overlap(windows, span);
        profile->activities[activity->kind].count += inside || windows_hold(windows, activity->end);
        profile->activities[activity->kind].time += inside;
    }
    /* A figure that one recording lacks means nothing for their sum. */
    struct cpu_time_record *sum = &profile->cpu_time, more = recording->cpu_time;
    bool is_first = !profile->recording_count,
         has_split = (is_first || sum->user || sum->kernel) && (more.user || more.kernel);
    *sum = (struct cpu_time_record){.total = (is_first || sum->total) && more.total ? sum->total + more.total : 0,
                                    .user = has_split ? sum->user + more.user : 0,
                                    .kernel = has_split ? sum->kernel + more.kernel : 0};
}

static void add_unreached_time(struct profile *profile, const struct loaded_recording *recording,
                               const window_list *windows)
{
    for (enum unreached_cause cause = 0; cause < UNREACHED_CAUSE_COUNT; cause++) {
        const struct unreached_time_record *more = &recording->unreached[cause];
        struct unreached_totals *sum = &profile->unreached[cause];
        sum->all.cause = cause;
        /* A damaged file must not make a figure that no longer converts from a double. */
        uint64_t time = MIN(more->time, (uint64_t)INT64_MAX - sum->all.time);
        sum->all.time += time;
        sum->all.programs = sum->all.programs ? sum->all.programs : more->programs;
        if (more->from < more->until) {
            uint64_t overlap = windows_overlap(windows, (struct window){.start = more->from, .end = more->until});
            sum->selected_time += (uint64_t)((double)time * (double)overlap / (double)(more->until - more->from));
        }
    }
}

static bool is_late(const struct code_record *code, const window_list *windows)
{
    return !code->module && !(code->flags & CODE_BYTECODES) && code->lateness != UINT64_MAX &&
           !(code->flags & CODE_UNTIMED) && windows->count && code->time > windows->items->start;
}

struct error *profile_builder_add(struct profile_builder *builder, const struct loaded_recording *recording)
{

    struct profile *profile = builder->profile;
    AUTO(map_free) struct map columns = {0};
    struct error *mismatch = match_machine(profile, recording);
    mismatch = mismatch ? mismatch : match_events(profile, recording, &columns);
    TRY(error_advice(error_context(mismatch, "cannot merge \"%s\"", recording->name), "report on it by itself"));
    add_problems(profile, recording);
    builder->earlier_operations = profile_operations(profile);
    builder->earlier_threads = profile->threads.all.count;
    windows_add_names(recording, &profile->window_names);
    AUTO(vector_free) window_list windows = windows_select(recording, &profile->selection, &profile->windows);
    if (profile->detail >= DETAIL_TIMELINE)
        timeline_add_recording(profile, recording, &windows);
    profile->calls.depth_limit = recording->stack_depth;
    code_builder_start_recording(&builder->codes, recording);
    threads_select(profile, &builder->timeline, recording, &windows);
    uint64_t last_sample = attribute_samples(builder, recording, &windows, &columns);
    if (!profile->selection.waits)
        add_losses(profile, recording, &windows, &columns);
    add_times(profile, recording, &windows, last_sample);
    add_unreached_time(profile, recording, &windows);
    jit_decisions_select(profile, recording, &windows, last_sample);
    /* Code without samples is added too, since it can still be listed. */
    vector_each (stored, &recording->codes)
        code_for_stored(&builder->codes, *stored)->is_late = is_late(&(*stored)->record, &windows);
    profile->recording_count++;
    return NULL;
}

static int by_offset(const void *left, const void *right)
{
    const struct sampled_address *a = left, *b = right;
    ORDER_BY(a->offset, b->offset);
    ORDER_BY(a->event, b->event);
    ORDER_BY(a->exact, b->exact);
    ORDER_BY(a->role, b->role);
    ORDER_BY(a->interpreted, b->interpreted);
    ORDER_BY(a->monitor, b->monitor);
    return 0;
}

struct profile *profile_builder_finish(struct profile_builder *builder)
{
    vector_each (code, &builder->profile->codes)
        vector_sort(&(*code)->sampled_addresses, by_offset);
    threads_sort(builder->profile);
    walk_sums_sort(builder->profile);
    return TAKE(builder->profile);
}

void profile_builder_free(struct profile_builder *builder)
{
    if (!builder)
        return;
    code_builder_free(&builder->codes);
    calls_builder_free(&builder->calls);
    timeline_builder_free(&builder->timeline);
    map_free(&builder->monitor_numbers);
    map_free(&builder->observed_sums);
    profile_free(builder->profile);
    free(builder);
}

struct error *profile_select(const struct loaded_recording *recording, const struct selection *selection,
                             enum detail detail, struct profile **profile)
{
    AUTO_POINTER(profile_builder_free)
    struct profile_builder *builder = profile_builder_new(recording->store, selection, detail);
    TRY(profile_builder_add(builder, recording));
    *profile = profile_builder_finish(builder);
    return NULL;
}
