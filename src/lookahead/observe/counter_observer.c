#include "lookahead/observe/counter_observer.h"

#include <math.h>

/* Any two values differ by something, so a step that was seen only once or twice must be small. */
enum { LARGEST_STEP = 1 << 20, LARGEST_UNPROVEN_STEP = 16, PROVING_STEPS = 3 };
enum { SLOW_STEP = 40000 };

void counter_observer_clear(struct counter_observer *observer)
{
    observer->tallies.count = 0;
    observer->done = (struct work){0};
}

static void tick(struct counter_tally *tally, const struct walk_event *event, struct work done)
{
    struct counter *counter = &tally->counter;
    int64_t step = sign_extended(event->value - tally->value, 8U * event->size);
    tally->lacks_value |= !event->has_value;
    if (!tally->has_begun) {
        *counter = (struct counter){.row.address = event->site->address,
                                    .place = event->address,
                                    .slot = event->kind == EVENT_COUNTER ? (uint8_t)event->counter_slot : SLOT_ZERO,
                                    .size = event->size};
        tally->first = done;
    } else {
        double length = (double)(done.instructions - tally->last.instructions);
        tally->is_broken = event->address != counter->place ||
                           (!tally->lacks_value && (!step || (counter->row.steps && step != counter->step)));
        tally->squares += length * length;
        counter->step = tally->lacks_value ? 0 : step;
        counter->row.steps++;
    }
    tally->has_begun = true;
    tally->value = event->value;
    tally->last = done;
}

void counter_observer_add(struct counter_observer *observer, const struct walk_slice *slice)
{
    struct work done = observer->done;
    for (const struct walk_event *event = slice->events; event < slice->events + slice->event_count; event++) {
        if (event->kind == EVENT_BLOCK_END) {
            done.instructions += event->block->instructions;
            done.loads += event->block->loads;
            done.stores += event->block->stores;
            done.branches += event->block->flow != FLOW_NEXT;
        } else if (event->kind != EVENT_LOAD && (event->size == sizeof(uint32_t) || event->size == sizeof(uint64_t))) {
            /* One of AArch64's instructions may store two registers, and step a third. */
            uint32_t *hint = &event->site->counter_tallies[event->kind == EVENT_COUNTER ? 2 : event->is_secondary];
            struct counter_tally *tally = tally_for(&observer->tallies, hint, hint, *hint);
            if (!tally->is_broken)
                tick(tally, event, done);
        }
    }
    observer->done = done;
}

bool counter_observer_has_slow_counter(const struct counter_observer *observer)
{
    vector_each (tally, &observer->tallies) {
        uint64_t measured = tally->last.instructions - tally->first.instructions;
        if (!tally->is_broken && llabs(tally->counter.step) == 1 && measured >= SELF_EVENING_LENGTH &&
            measured >= SLOW_STEP * tally->counter.row.steps)
            return true;
    }
    return false;
}

static bool complete(struct counter_tally *tally, uint64_t walk_length)
{
    struct observed_counter *row = &tally->counter.row;
    int64_t step = tally->counter.step, largest = row->steps < PROVING_STEPS ? LARGEST_UNPROVEN_STEP : LARGEST_STEP;
    if (tally->is_broken || !row->steps || step > largest || step < -largest)
        return false;
    row->instructions = tally->last.instructions - tally->first.instructions;
    row->loads = tally->last.loads - tally->first.loads;
    row->stores = tally->last.stores - tally->first.stores;
    row->branches = tally->last.branches - tally->first.branches;
    double mean = (double)row->instructions / (double)row->steps;
    row->deviation =
        (uint64_t)((double)DEVIATION_SCALE * sqrt(fmax(tally->squares / (double)row->steps - mean * mean, 0)));
    return (double)(walk_length - row->instructions) <= fmax(2.5 * mean, 0.1 * (double)walk_length);
}

static int outermost_first(const void *left, const void *right)
{
    const struct counter *a = left, *b = right;
    ORDER_BY(!a->step, !b->step);
    /* Counters of one loop may differ by a step at the ends of the walk. */
    ORDER_BY(a->row.steps + 1 < b->row.steps ? 0 : 1, b->row.steps + 1 < a->row.steps ? 0 : 1);
    ORDER_BY(llabs(a->step), llabs(b->step));
    return 0;
}

size_t counter_observer_finish(struct counter_observer *observer, struct counter counters[COUNTER_LIMIT])
{
    size_t count = 0;
    vector_each (tally, &observer->tallies) {
        if (!complete(tally, observer->done.instructions))
            continue;
        size_t at = count;
        while (at && outermost_first(&tally->counter, &counters[at - 1]) < 0)
            at--;
        count += count < COUNTER_LIMIT;
        if (at == count)
            continue;
        memmove(counters + at + 1, counters + at, (count - at - 1) * sizeof *counters);
        counters[at] = tally->counter;
    }
    return count;
}

void counter_observer_free(struct counter_observer *observer)
{
    vector_free(&observer->tallies);
}
