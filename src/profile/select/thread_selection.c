#include "profile/select/thread_selection.h"

#include "base/clock.h"
#include "recording/time_slices.h"

struct selector {
    struct profile *profile;
    struct timeline_builder *timeline;
    const struct loaded_recording *recording;
    thread_history history;
    struct map numbers;
};

/* A slice does not tell when in it the thread ran, so a part of it gets its share of each state. */
static struct time_slice part_of(const struct time_slice *slice, struct window window)
{
    struct time_slice part = {.start = MAX(slice->start, window.start), .end = MIN(slice->end, window.end)};
    uint64_t length = part.end - part.start, whole = slice->end - slice->start;
    if (length == whole)
        return *slice;
    double share = (double)length / (double)whole;
    part.running = slice->running == whole ? length : MIN((uint64_t)(share * (double)slice->running), length);
    part.runnable = MIN((uint64_t)(share * (double)slice->runnable), length - part.running);
    return part;
}

static void add_slice(struct selector *selector, const struct thread_times_record *record, struct time_slice slice)
{
    struct profile *profile = selector->profile;
    struct thread_times *times = &profile->threads;
    const struct thread_names *names = thread_history_at(&selector->history, record->tid, slice.end - 1);
    if (!thread_names_match(names, record->tid, profile->selection.thread))
        return;
    uint64_t number = map_get(&selector->numbers, record->pid, record->tid), origin = selector->recording->start;
    if (!number) {
        vector_push(&times->all, {.pid = (uint32_t)record->pid, .tid = (uint32_t)record->tid});
        map_set(&selector->numbers, record->pid, record->tid, number = times->all.count);
    }
    struct thread_time *thread = &times->all.items[number - 1];
    thread->name = thread_names_best(names);
    thread->running += slice.running;
    thread->runnable += slice.runnable;
    thread->blocked += time_slice_blocked(&slice);
    times->coarse_time += record->is_coarse ? slice.running : 0;
    if (profile->detail >= DETAIL_TIMELINE && slice.start >= origin)
        timeline_add_slice(selector->timeline,
                           (struct timeline_thread){.name = thread->name, .pid = thread->pid, .tid = thread->tid},
                           (struct timeline_slice){.start = slice.start - origin,
                                                   .end = slice.end - origin,
                                                   .running = slice.running,
                                                   .runnable = slice.runnable});
}

void threads_select(struct profile *profile, struct timeline_builder *timeline,
                    const struct loaded_recording *recording, const window_list *windows)
{
    struct selector selector = {.profile = profile, .timeline = timeline, .recording = recording};
    if (!recording->thread_times.count)
        return;
    thread_history_build(&selector.history, recording);
    vector_each (record, &recording->thread_times) {
        struct cursor slices = cursor_over(record->slices);
        for (struct time_slice slice = {0}; time_slices_next(&slices, &slice);)
            for (size_t at = vector_partition(windows, window, window->end <= slice.start);
                 slice.start < slice.end && at < windows->count && windows->items[at].start < slice.end; at++)
                add_slice(&selector, record, part_of(&slice, windows->items[at]));
        profile->damage.records += slices.failed;
    }
    vector_free(&selector.history);
    map_free(&selector.numbers);
}

static int busiest_first(const void *left, const void *right)
{
    const struct thread_time *a = left, *b = right;
    ORDER_BY(b->running, a->running);
    ORDER_BY(a->tid, b->tid);
    return 0;
}

void threads_sort(struct profile *profile)
{
    vector_sort(&profile->threads.all, busiest_first);
}
