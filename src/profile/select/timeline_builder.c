#include "profile/select/timeline_builder.h"

#include "base/clock.h"
#include "recording/mark_pairing.h"

enum { USUAL_STEPS = 1000, STEP_LIMIT = 2000, FEWEST_STEPS = 16, CELL_LIMIT = 1 << 20, SLICES_PER_DOUBLING = 20000 };

/* Steps are 1, 2, 5, 10, 20 ... ms long, so that a step's edges can be given to --from and --to. */
static uint64_t step_length_for(uint64_t duration)
{
    for (uint64_t power = MILLISECOND;; power *= 10)
        for (uint64_t factor = 1; factor <= 5; factor += factor == 1 ? 1 : 3)
            if (duration / USUAL_STEPS <= power * factor)
                return power * factor;
}

static void add_span(struct timeline *timeline, const struct loaded_recording *recording, struct timeline_span span)
{
    span.start = saturating_subtract(span.start, recording->start);
    span.end = saturating_subtract(span.end, recording->start);
    vector_push(&timeline->spans, span);
}

/* The marks of one name, and the span of their last window. */
struct marked_name {
    struct mark_pairing pairing;
    size_t span;
};

static void add_windows(struct timeline *timeline, const struct loaded_recording *recording)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(map_free) struct map names = {0};
    vector_each (mark, &recording->marks) {
        struct marked_name *name = map_get_pointer(&names, (uintptr_t)mark->name, 0);
        if (!name)
            map_set_pointer(&names, (uintptr_t)mark->name, 0, name = arena_zeroed(&arena, 1, sizeof *name));
        enum mark_effect effect = mark_pairing_add(&name->pairing, mark);
        if (effect == MARK_OPENS_WINDOW) {
            name->span = timeline->spans.count;
            add_span(timeline, recording,
                     (struct timeline_span){
                         .kind = SPAN_WINDOW, .name = mark->name, .start = mark->time, .end = TIME_NEVER});
        } else if (effect == MARK_CLOSES_WINDOW) {
            timeline->spans.items[name->span].end = saturating_subtract(mark->time, recording->start);
        }
    }
}

void timeline_add_recording(struct profile *profile, const struct loaded_recording *recording,
                            const window_list *windows)
{
    struct timeline *timeline = &profile->timeline;
    const struct selection *selection = &profile->selection;
    size_t earlier_spans = timeline->spans.count;
    uint64_t end =
        MIN(saturating_subtract(recording->end, recording->start), selection->to ? selection->to : TIME_NEVER);
    uint64_t start = MAX(selection->from, recording->delay);
    timeline->start = timeline->step_length ? MIN(timeline->start, start) : start;
    timeline->end = MAX(MAX(timeline->end, end), start);
    if (!timeline->step_length)
        timeline->step_length = step_length_for(timeline->end - timeline->start);
    vector_each (activity, &recording->activities)
        add_span(timeline, recording,
                 (struct timeline_span){.kind = activity->kind == ACTIVITY_GC_PAUSE ? SPAN_GC_PAUSE : SPAN_COMPILATION,
                                        .name = NULL,
                                        .start = saturating_subtract(activity->end, activity->duration),
                                        .end = activity->end});
    vector_each (each, &recording->deoptimisations)
        add_span(timeline, recording,
                 (struct timeline_span){
                     .kind = SPAN_DEOPTIMISATION, .name = each->method, .start = each->time, .end = each->time});
    add_windows(timeline, recording);
    vector_each (window, windows)
        add_span(timeline, recording,
                 (struct timeline_span){.kind = SPAN_SELECTED,
                                        .start = MAX(window->start, saturating_add(recording->start, recording->delay)),
                                        .end = MIN(window->end, recording->end ? recording->end : TIME_NEVER)});
    for (size_t i = earlier_spans; i < timeline->spans.count; i++)
        timeline->spans.items[i].recording = profile->recording_count;
}

static void add_cell(struct timeline_builder *builder, struct timeline_cell cell)
{
    struct timeline *timeline = builder->timeline;
    uint64_t owner = (uint64_t)cell.thread << 32 | cell.path,
             number = map_get(&builder->cell_numbers, cell.step, owner);
    if (number) {
        tally_add(&timeline->cells.items[number - 1].tally, cell.tally);
    } else {
        vector_push(&timeline->cells, cell);
        map_set(&builder->cell_numbers, cell.step, owner, timeline->cells.count);
    }
}

static void double_steps(struct timeline_builder *builder)
{
    struct timeline *timeline = builder->timeline;
    size_t count = timeline->cells.count;
    timeline->step_length *= 2;
    timeline->cells.count = 0;
    map_free(&builder->cell_numbers);
    for (size_t i = 0; i < count; i++) {
        struct timeline_cell cell = timeline->cells.items[i];
        cell.step /= 2;
        add_cell(builder, cell);
    }
}

static uint32_t thread_index(struct timeline_builder *builder, struct timeline_thread thread)
{
    struct timeline *timeline = builder->timeline;
    uint64_t ids = (uint64_t)thread.pid << 32 | thread.tid;
    const char *const both[] = {thread.name, thread.system_name};
    uint64_t names = hash_bytes(both, sizeof both), number = map_get(&builder->thread_numbers, ids, names);
    if (!number) {
        vector_push(&timeline->threads, thread);
        map_set(&builder->thread_numbers, ids, names, number = timeline->threads.count);
    }
    return (uint32_t)number - 1;
}

static uint64_t step_count(const struct timeline *timeline)
{
    return (timeline->end - timeline->start) / timeline->step_length;
}

void timeline_add_sample(struct timeline_builder *builder, uint64_t elapsed, struct timeline_thread thread,
                         uint32_t path, struct tally tally)
{
    struct timeline *timeline = builder->timeline;
    timeline->start = MIN(timeline->start, elapsed);
    timeline->end = MAX(timeline->end, elapsed);
    while (step_count(timeline) > STEP_LIMIT ||
           (timeline->cells.count > CELL_LIMIT && step_count(timeline) > FEWEST_STEPS))
        double_steps(builder);
    add_cell(builder, (struct timeline_cell){.step = elapsed / timeline->step_length,
                                             .thread = thread_index(builder, thread),
                                             .path = path,
                                             .tally = tally});
}

/*
 * A filter cuts at the edges of steps, so joining slices within one step changes no figure. The more slices there are
 * already, the more steps they may span.
 */
void timeline_add_slice(struct timeline_builder *builder, struct timeline_thread thread, struct timeline_slice slice)
{
    struct timeline *timeline = builder->timeline;
    slice.thread = thread_index(builder, thread);
    uint64_t number = map_get(&builder->last_slices, slice.thread, 0);
    struct timeline_slice *last = number ? &timeline->slices.items[number - 1] : NULL;
    uint64_t length = last ? slice.end - last->start : 0, running = last ? last->running + slice.running : 0;
    bool is_one_state = running == length || (last && !running && !last->runnable && !slice.runnable);
    uint64_t first_step = last ? last->start / timeline->step_length : 0,
             last_step = (slice.end - 1) / timeline->step_length,
             doublings = MIN(timeline->slices.count / SLICES_PER_DOUBLING, 63);
    if (last && last->end == slice.start && (is_one_state || first_step >> doublings == last_step >> doublings)) {
        timeline->has_blurred_slices |= !is_one_state && first_step != last_step;
        last->end = slice.end;
        last->running = running;
        last->runnable += slice.runnable;
        return;
    }
    vector_push(&timeline->slices, slice);
    map_set(&builder->last_slices, slice.thread, 0, timeline->slices.count);
}

void timeline_builder_free(struct timeline_builder *builder)
{
    map_free(&builder->cell_numbers);
    map_free(&builder->thread_numbers);
    map_free(&builder->last_slices);
}
