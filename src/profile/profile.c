#include "profile/profile.h"

#include "base/clock.h"
#include "base/text.h"
#include "profile/attribution.h"
#include "profile/codes.h"

struct profile *profile_new(const struct selection *selection)
{
    struct profile *profile = memory_zeroed(1, sizeof *profile);
    profile->selection = *selection;
    return profile;
}

/* A hybrid CPU's events of one name share a column. An event that was asked for twice has two. */
static struct profile_event *column_for(struct profile *profile, const struct contents *contents,
                                        const struct event_record *event)
{
    size_t repeats = 0;
    for (const struct event_record *earlier = contents->events.items; earlier < event; earlier++)
        repeats += earlier->name == event->name && earlier->pmu == event->pmu;
    vector_each (column, &profile->events)
        if (column->name == event->name && repeats-- == 0)
            return column;
    if (profile->recording_count)
        return NULL;
    vector_push(&profile->events, {.name = event->name, .frequency = event->frequency});
    return vector_last(&profile->events);
}

static struct error *match_events(struct profile *profile, const struct contents *contents, struct map *columns)
{
    AUTO(map_free) struct map used = {0};
    vector_each (event, &contents->events) {
        struct profile_event *column = column_for(profile, contents, event);
        if (!column)
            return error_new("it samples \"%s\", and the first recording does not", event->name);
        column->flags |= event->flags;
        bool is_new_pmu = event->pmu;
        vector_each (share, &column->pmus)
            is_new_pmu &= share->pmu != event->pmu;
        if (is_new_pmu)
            vector_push(&column->pmus, {event->pmu});
        map_set(columns, event->id, 0, (uint64_t)(column - profile->events.items) + 1);
        map_set(&used, (uint64_t)(column - profile->events.items), 0, 1);
    }
    vector_each (column, &profile->events)
        if (contents->events.count && !map_get(&used, (uint64_t)(column - profile->events.items), 0))
            return error_new("it does not sample \"%s\", as the first recording does", column->name);
    return NULL;
}

static struct error *match_machine(struct profile *profile, const struct contents *contents)
{
    if (profile->architecture && contents->architecture && profile->architecture != contents->architecture)
        return error_new("it is from %s, and the first recording is from %s", contents->architecture,
                         profile->architecture);
    if (!profile->architecture) {
        profile->command = contents->command;
        profile->architecture = contents->architecture;
        profile->system = contents->system;
        profile->processor = contents->processor;
        profile->sampler = contents->sampler;
        profile->sampler_reason = contents->sampler_reason;
        profile->folder = contents->folder;
        profile->date = contents->date ? strtoull(contents->date, NULL, 10) : 0;
        profile->isa = isa_find(contents->architecture);
    }
    return NULL;
}

static void add_losses(struct profile *profile, const struct contents *contents, const window_list *windows,
                       const struct map *columns)
{
    vector_each (loss, &contents->losses) {
        uint64_t column = map_get(columns, loss->event, 0);
        if (!column)
            continue;
        struct profile_event *event = &profile->events.items[column - 1];
        if (loss->kind == LOSS_SAMPLES)
            event->unfiltered_lost += loss->count;
        /* A loss is reported when it is over, so it may have begun in a window that ended a little before. */
        size_t begun = vector_partition(windows, window, window->start <= loss->time);
        if (loss->kind == LOSS_SAMPLES && begun &&
            windows->items[begun - 1].end > saturating_subtract(loss->time, SECOND)) {
            event->lost += loss->count;
            event->not_taken += loss->not_taken ? loss->count : 0;
        }
        if (loss->kind == LOSS_THROTTLED && windows_hold(windows, loss->time)) {
            event->throttles += loss->count;
            event->throttled_time += loss->duration;
        }
    }
}

static void add_times(struct profile *profile, const struct contents *contents, const window_list *windows,
                      uint64_t last_sample)
{
    uint64_t end = MAX(contents->end ? contents->end : last_sample, contents->start);
    profile->duration += end - contents->start;
    vector_each (window, windows)
        profile->selected_duration += saturating_subtract(
            MIN(window->end, end), MAX(window->start, saturating_add(contents->start, contents->delay)));
    vector_each (activity, &contents->activities) {
        struct window span = {saturating_subtract(activity->end, activity->duration), activity->end};
        uint64_t inside = windows_overlap(windows, span);
        profile->activities[activity->kind].count += inside || windows_hold(windows, activity->end);
        profile->activities[activity->kind].time += inside;
    }
    /* A figure that one recording lacks means nothing for their sum. */
    struct cpu_time_record *sum = &profile->cpu_time, more = contents->cpu_time;
    bool is_first = !profile->recording_count,
         has_split = (is_first || sum->user || sum->kernel) && (more.user || more.kernel);
    *sum = (struct cpu_time_record){(is_first || sum->total) && more.total ? sum->total + more.total : 0,
                                    has_split ? sum->user + more.user : 0, has_split ? sum->kernel + more.kernel : 0};
}

static bool is_late(const struct code_record *code, const window_list *windows)
{
    return !code->module && code->lateness != UINT64_MAX && !(code->flags & CODE_UNTIMED) && windows->count &&
           code->time > windows->items->start;
}

struct error *profile_add(struct profile *profile, struct reader *reader, const char *name)
{
    AUTO(contents_free) struct contents contents = {0};
    AUTO(map_free) struct map columns = {0};
    AUTO(vector_free) window_list windows = {0};
    contents_read(&contents, reader, profile);
    if (reader_health(reader).exceeds_limits)
        return error_new("\"%s\" has a frame that would unpack past the format's limits (%d MiB, and %d times its "
                         "size); hotasm did not write it, so record again",
                         name, FRAME_SIZE_LIMIT >> 20, EXPANSION_LIMIT);
    struct error *mismatch = match_machine(profile, &contents);
    mismatch = mismatch ? mismatch : match_events(profile, &contents, &columns);
    TRY(error_advice(error_context(mismatch, "cannot merge \"%s\"", name), "report on it by itself"));
    windows_select(&windows, &contents, profile);
    if (profile->detail >= DETAIL_TIMELINE)
        timeline_add_recording(&profile->timeline, &contents, &profile->selection);
    profile->calls.depth_limit = contents.stack_depth ? strtoull(contents.stack_depth, NULL, 10) : 0;
    reader_rewind(reader);
    uint64_t last_sample = attribute_samples(profile, reader, &contents, &windows, &columns);
    add_losses(profile, &contents, &windows, &columns);
    add_times(profile, &contents, &windows, last_sample);
    /* Code without samples can still be listed. */
    vector_each (stored, &contents.codes)
        code_for_stored(profile, &contents, *stored)->is_late = is_late(&(*stored)->record, &windows);
    profile->recording_count++;
    return NULL;
}

static int by_offset(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;
    ORDER_BY(a->offset, b->offset);
    ORDER_BY(a->event, b->event);
    ORDER_BY(a->exact, b->exact);
    return 0;
}

void profile_seal(struct profile *profile)
{
    vector_each (code, &profile->codes)
        vector_sort(&(*code)->spots, by_offset);
}

struct tally code_first_tally(const struct code *code)
{
    struct tally sum = {0};
    vector_each (spot, &code->spots)
        if (spot->event == 0)
            tally_add(&sum, spot->tally);
    return sum;
}

bool code_is_hotspots(const struct code *code)
{
    return code->flags & CODE_HAS_TIER || text_equal(code->source, "c1") || text_equal(code->source, "c2");
}

const char *code_kind_name(enum code_kind kind)
{
    static const char *const names[] = {"jit", "runtime", "native", "kernel", "unknown"};
    return names[kind];
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    vector_each (code, &profile->codes)
        vector_free(&(*code)->spots);
    vector_each (event, &profile->events)
        vector_free(&event->pmus);
    vector_free(&profile->codes);
    vector_free(&profile->events);
    vector_free(&profile->recorded_diagnostics);
    vector_free(&profile->window_names);
    vector_free(&profile->thread_names);
    vector_each (runtime, &profile->runtimes)
        runtime_free(*runtime);
    vector_free(&profile->runtimes);
    map_free(&profile->shared_code);
    calls_free(&profile->calls);
    timeline_free(&profile->timeline);
    arena_free(&profile->arena);
    free(profile);
}
