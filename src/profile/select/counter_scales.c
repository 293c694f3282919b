#include "profile/select/counter_scales.h"

#include "base/clock.h"

/* The clock and the counters are switched and read one after another, so their times never quite agree. */
#define FULLY_RUNNING 0.98
/* This keeps the weights of a damaged file in range. */
#define LARGEST_WEIGHT 1e18

struct recorded_times {
    struct counter_times all, selected;
    double count;
};

static void add_times(struct counter_times *sum, struct counter_times more, double share)
{
    sum->enabled += more.enabled * share;
    sum->running += more.running * share;
}

static bool lacks_time(struct counter_times times)
{
    return times.running < FULLY_RUNNING * times.enabled;
}

static double selected_share(const struct counter_record *counter, const window_list *windows)
{
    struct window span = {.start = counter->from, .end = counter->until};
    return span.start < span.end ? (double)windows_overlap(windows, span) / (double)(span.end - span.start) : 0;
}

static double settle_scale(struct profile_event *event, struct recorded_times times)
{
    /* Only the last reading is taken with the counters stopped, so only the whole run proves that time is missing. */
    if (!lacks_time(times.all) || !lacks_time(times.selected))
        times.selected.running = times.selected.enabled;
    add_times(&event->times, times.selected, 1);
    add_times(&event->unfiltered_times, times.all, 1);
    /* Time on a core that lacks the event says nothing about how often it would have occurred there. */
    if (!lacks_time(times.selected) || times.selected.running < 1 || event->flags & EVENT_ON_SOME_CORES)
        return 1;
    event->is_scaled = true;
    return times.selected.enabled / times.selected.running;
}

struct counter_scale *counter_scales_find(struct profile *profile, const struct loaded_recording *recording,
                                          const window_list *windows, const struct map *columns)
{
    AUTO_FREE struct recorded_times *times = memory_zeroed(profile->events.count, sizeof *times);
    vector_each (counter, &recording->counters) {
        uint64_t column = profile->selection.waits ? 0 : map_get(columns, counter->event, 0);
        if (!column--)
            continue;
        struct counter_times more = {.enabled = (double)counter->enabled, .running = (double)counter->running};
        add_times(&times[column].all, more, 1);
        add_times(&times[column].selected, more, selected_share(counter, windows));
        times[column].count += (double)counter->count;
        uint64_t *count = &profile->events.items[column].unfiltered_count;
        *count = saturating_add(*count, counter->count);
    }
    struct counter_scale *scales = memory_zeroed(profile->events.count, sizeof *scales);
    for (size_t i = 0; i < profile->events.count; i++) {
        scales[i].factor = settle_scale(&profile->events.items[i], times[i]);
        profile->events.items[i].scaled_count += scales[i].factor * times[i].count;
    }
    return scales;
}

uint64_t counter_scale_apply(struct counter_scale *scale, uint64_t period)
{
    if (scale->factor <= 1)
        return period;
    double weight = MIN((double)period * scale->factor + scale->left_over, LARGEST_WEIGHT);
    uint64_t whole = (uint64_t)weight;
    scale->left_over = weight - (double)whole;
    return whole;
}
