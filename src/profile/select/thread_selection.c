#include "profile/select/thread_selection.h"

#include "base/clock.h"
#include "base/text.h"
#include "profile/select/busy_periods.h"
#include "recording/time_slices.h"

/* Coarse times miss threads if they lack this much of the CPU time, and this part of it. */
#define MISSING_TIME (50 * MILLISECOND)
enum { MISSING_DIVISOR = 5 };

struct selector {
    struct profile *profile;
    struct timeline_builder *timeline;
    const struct loaded_recording *recording;
    thread_history history;
    struct map numbers;
    struct busy_periods busy;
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

static void follow_sleep(struct thread_time *thread, const struct time_slice *slice)
{
    /* A wait for a CPU is put at the end of the sleep that it follows. */
    thread->current_sleep = slice->running ? 0 : thread->current_sleep + time_slice_blocked(slice);
    thread->end = slice->end;
    if (thread->current_sleep > thread->longest_sleep) {
        thread->longest_sleep = thread->current_sleep;
        thread->longest_sleep_end = slice->end;
    }
}

static void add_slice(struct selector *selector, const struct thread_times_record *record, struct time_slice slice)
{
    struct profile *profile = selector->profile;
    struct thread_times *times = &profile->threads;
    const struct thread_names *names = thread_history_at(&selector->history, record->tid, slice.end - 1);
    times->all_busy = saturating_add(times->all_busy, slice.running + slice.runnable);
    busy_periods_add(&selector->busy, &slice);
    if (!thread_names_match(names, record->tid, profile->selection.thread))
        return;
    uint64_t number = map_get(&selector->numbers, record->pid, record->tid), origin = selector->recording->start;
    if (!number) {
        vector_push(&times->all, {.pid = (uint32_t)record->pid, .tid = (uint32_t)record->tid});
        map_set(&selector->numbers, record->pid, record->tid, number = times->all.count);
    }
    struct thread_time *thread = &times->all.items[number - 1];
    /* A JVM renames its main thread when the main method returns. */
    if (!thread->name || !text_equal(thread_names_best(names), "DestroyJavaVM"))
        thread->name = thread_names_best(names);
    follow_sleep(thread, &slice);
    thread->running += slice.running;
    thread->runnable += slice.runnable;
    thread->blocked += time_slice_blocked(&slice);
    times->coarse_time += record->is_coarse ? slice.running : 0;
    if (profile->detail >= DETAIL_TIMELINE && slice.start >= origin)
        timeline_add_slice(
            selector->timeline,
            (struct timeline_thread){
                .name = thread_names_best(names), .system_name = names->system, .pid = thread->pid, .tid = thread->tid},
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
    uint64_t running = 0;
    bool is_coarse = false;
    thread_history_build(&selector.history, recording);
    vector_each (record, &recording->thread_times) {
        struct cursor slices = cursor_over(record->slices);
        for (struct time_slice slice = {0}; time_slices_next(&slices, &slice);) {
            running = saturating_add(running, slice.running);
            for (size_t at = vector_partition(windows, window, window->end <= slice.start);
                 slice.start < slice.end && at < windows->count && windows->items[at].start < slice.end; at++)
                add_slice(&selector, record, part_of(&slice, windows->items[at]));
        }
        is_coarse |= record->is_coarse;
        profile->damage.records += slices.failed;
    }
    uint64_t missing = saturating_subtract(recording->cpu_time.total, running);
    profile->threads.misses_threads |=
        is_coarse && missing > MAX(MISSING_TIME, recording->cpu_time.total / MISSING_DIVISOR);
    profile->threads.all_blocked = saturating_add(profile->threads.all_blocked, busy_periods_finish(&selector.busy));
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
