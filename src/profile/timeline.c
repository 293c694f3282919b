#include "profile/timeline.h"

#include "base/clock.h"
#include "profile/contents.h"

enum { USUAL_STEPS = 1000, STEP_LIMIT = 2000, FEWEST_STEPS = 16, CELL_LIMIT = 1 << 20 };

/* 1, 2, 5, 10, 20 ... ms, so that a step's edges can be given to --from and --to. */
static uint64_t step_length_for(uint64_t duration)
{
    for (uint64_t power = MILLISECOND;; power *= 10)
        for (uint64_t factor = 1; factor <= 5; factor += factor == 1 ? 1 : 3)
            if (duration / USUAL_STEPS <= power * factor)
                return power * factor;
}

static void add_span(struct timeline *timeline, const struct contents *contents, struct timeline_span span)
{
    span.start = saturating_subtract(span.start, contents->start);
    span.end = saturating_subtract(span.end, contents->start);
    vector_push(&timeline->spans, span);
}

static void add_windows(struct timeline *timeline, const struct contents *contents)
{
    AUTO(map_free) struct map depths = {0};
    AUTO(map_free) struct map open = {0};
    vector_each (mark, &contents->marks) {
        uint64_t name = (uintptr_t)mark->name, depth = map_get(&depths, name, 0);
        if (!mark->is_end && !depth) {
            add_span(timeline, contents, (struct timeline_span){SPAN_WINDOW, mark->name, mark->time, TIME_NEVER});
            map_set(&open, name, 0, timeline->spans.count);
        } else if (mark->is_end && depth == 1) {
            timeline->spans.items[map_get(&open, name, 0) - 1].end = saturating_subtract(mark->time, contents->start);
        }
        map_set(&depths, name, 0, mark->is_end ? saturating_subtract(depth, 1) : depth + 1);
    }
}

void timeline_add_recording(struct timeline *timeline, const struct contents *contents,
                            const struct selection *selection)
{
    uint64_t end = MIN(saturating_subtract(contents->end, contents->start), selection->to ? selection->to : TIME_NEVER);
    uint64_t start = MAX(selection->from, contents->delay);
    timeline->start = timeline->step_length ? MIN(timeline->start, start) : start;
    timeline->end = MAX(MAX(timeline->end, end), start);
    if (!timeline->step_length)
        timeline->step_length = step_length_for(timeline->end - timeline->start);
    vector_each (activity, &contents->activities)
        add_span(timeline, contents,
                 (struct timeline_span){activity->kind == ACTIVITY_GC_PAUSE ? SPAN_GC_PAUSE : SPAN_COMPILATION, NULL,
                                        saturating_subtract(activity->end, activity->duration), activity->end});
    add_windows(timeline, contents);
}

static void add_cell(struct timeline *timeline, struct timeline_cell cell)
{
    uint64_t owner = (uint64_t)cell.thread << 32 | cell.path,
             number = map_get(&timeline->cell_numbers, cell.step, owner);
    if (number) {
        tally_add(&timeline->cells.items[number - 1].tally, cell.tally);
    } else {
        vector_push(&timeline->cells, cell);
        map_set(&timeline->cell_numbers, cell.step, owner, timeline->cells.count);
    }
}

static void double_steps(struct timeline *timeline)
{
    size_t count = timeline->cells.count;
    timeline->step_length *= 2;
    timeline->cells.count = 0;
    map_free(&timeline->cell_numbers);
    for (size_t i = 0; i < count; i++) {
        struct timeline_cell cell = timeline->cells.items[i];
        cell.step /= 2;
        add_cell(timeline, cell);
    }
}

static uint32_t thread_index(struct timeline *timeline, struct timeline_thread thread)
{
    uint64_t ids = (uint64_t)thread.pid << 32 | thread.tid;
    uint64_t number = map_get(&timeline->thread_numbers, ids, (uintptr_t)thread.name);
    if (!number) {
        vector_push(&timeline->threads, thread);
        map_set(&timeline->thread_numbers, ids, (uintptr_t)thread.name, number = timeline->threads.count);
    }
    return (uint32_t)number - 1;
}

static uint64_t step_count(const struct timeline *timeline)
{
    return (timeline->end - timeline->start) / timeline->step_length;
}

void timeline_add_sample(struct timeline *timeline, uint64_t elapsed, struct timeline_thread thread, uint32_t path,
                         struct tally tally)
{
    timeline->start = MIN(timeline->start, elapsed);
    timeline->end = MAX(timeline->end, elapsed);
    while (step_count(timeline) > STEP_LIMIT ||
           (timeline->cells.count > CELL_LIMIT && step_count(timeline) > FEWEST_STEPS))
        double_steps(timeline);
    add_cell(timeline,
             (struct timeline_cell){elapsed / timeline->step_length, thread_index(timeline, thread), path, tally});
}

void timeline_free(struct timeline *timeline)
{
    vector_free(&timeline->cells);
    vector_free(&timeline->threads);
    vector_free(&timeline->spans);
    map_free(&timeline->cell_numbers);
    map_free(&timeline->thread_numbers);
}
