#include "lookahead/observe/access_observer.h"

enum { FEWEST_ACCESSES = 8, FEWEST_DISTANT_ACCESSES = 3, CHAIN_CHECKS = 64, LONGEST_CHAIN = 24 };

static bool is_primary_access(const struct walk_event *event)
{
    return event->kind <= EVENT_STORE && !event->is_secondary;
}

/* The stride is found by Boyer and Moore's vote, which needs a second pass to count how often it holds. */
static void add_to_first_pass(struct access_tally *tally, const struct walk_event *event, uint32_t number)
{
    struct observed_access *row = &tally->row;
    int64_t step = (int64_t)(event->address - tally->last);
    if (row->count++) {
        row->stride = tally->votes ? row->stride : step;
        tally->votes += step == row->stride ? 1 : UINT32_MAX;
        bool is_new_line = event->address / CACHE_LINE_SIZE != tally->last / CACHE_LINE_SIZE;
        row->new_lines += is_new_line;
        row->near_lines += is_new_line && (uint64_t)step + NEAR_STEP <= 2 * (uint64_t)NEAR_STEP;
        row->after_load += event->origin >= tally->last_number;
    }
    tally->low = row->count > 1 ? MIN(tally->low, event->address) : event->address;
    tally->high = MAX(tally->high, event->address);
    tally->last = event->address;
    tally->last_number = number;
    tally->size = event->size;
}

static bool is_chained(const struct walk_slice *slice, const struct walk_event *access)
{
    const struct walk_event *event = access;
    for (int hops = 0; hops < LONGEST_CHAIN && (event = slice_event(slice, event->origin)); hops++)
        if (event->site == access->site)
            return true;
    return false;
}

static void add_to_second_pass(struct access_observer *observer, struct access_tally *tally,
                               const struct walk_slice *slice, const struct walk_event *event)
{
    struct access_spread *spread = &observer->spreads.items[tally->spread - 1];
    uint64_t bit =
        mixed_bits(event->address / CACHE_LINE_SIZE + (uintptr_t)event->site * 0x10001) >> 40 & (SEEN_LINE_BITS - 1);
    spread->distinct_lines += !(observer->seen_lines[bit / 8] >> bit % 8 & 1);
    observer->seen_lines[bit / 8] |= (uint8_t)(1 << bit % 8);
    if (tally->seen * (uint64_t)FOOTPRINT_POINTS >= (spread->point_count - 2) * tally->row.count)
        spread->points[spread->point_count++] = event->address;
    if (tally->seen++) {
        tally->row.regular += (int64_t)(event->address - tally->last) == tally->row.stride;
        if (tally->row.after_load && tally->chain_checks < CHAIN_CHECKS) {
            tally->chain_checks++;
            tally->row.chained += is_chained(slice, event);
        }
    }
    tally->last = event->address;
}

/* A walk can afford few distant accesses, and in a loop that is unrolled many times, each copy gets only a part. */
static bool has_enough(const struct observed_access *row)
{
    bool are_all_distant = row->new_lines - row->near_lines == row->count - 1;
    return row->count >= (are_all_distant ? FEWEST_DISTANT_ACCESSES : FEWEST_ACCESSES);
}

void access_observer_take(struct access_observer *observer, const struct walk_slice *slice,
                          const struct walk_space *space)
{
    const struct walk_event *end = slice->events + slice->event_count;
    observer->tallies.count = observer->spreads.count = 0;
    for (const struct walk_event *event = slice->events; event < end; event++)
        if (is_primary_access(event))
            add_to_first_pass(tally_for(&observer->tallies, site, event->site, event->site->access_tally), event,
                              slice->first_number + (uint32_t)(event - slice->events));
    vector_each (tally, &observer->tallies) {
        if (!has_enough(&tally->row) || !is_worth_keeping(space, tally->site->address)) {
            tally->row.count = 0;
        } else if (tally->low != tally->high) {
            vector_push(&observer->spreads,
                        {.points = {tally->low, tally->high}, .point_count = 2, .size = tally->size});
            tally->spread = (uint32_t)observer->spreads.count;
        }
    }
    memset(observer->seen_lines, 0, sizeof observer->seen_lines);
    for (const struct walk_event *event = slice->events; observer->spreads.count && event < end; event++)
        if (is_primary_access(event) && observer->tallies.items[event->site->access_tally].spread)
            add_to_second_pass(observer, &observer->tallies.items[event->site->access_tally], slice, event);
}

void access_observer_finish(struct access_observer *observer, struct arena *arena, uint32_t era,
                            struct observations *out)
{
    vector_each (tally, &observer->tallies) {
        struct observed_access row = tally->row;
        if (!row.count)
            continue;
        row.address = tally->site->address;
        row.chained = tally->chain_checks ? row.chained * (row.count - 1) / tally->chain_checks : 0;
        if (tally->spread) {
            struct access_spread *spread = &observer->spreads.items[tally->spread - 1];
            spread->new_lines = row.new_lines;
            spread->is_regular = 2 * row.regular > row.count;
            row.footprint = footprint_estimate(tally->site, spread, arena, era);
            /* A step that does not recur is only the difference of two of the program's values. */
            row.stride = spread->is_regular ? row.stride : 0;
            row.regular = spread->is_regular ? row.regular : 0;
        } else {
            row.regular = row.count - 1;
            row.footprint = tally->size;
        }
        vector_push(&out->accesses, row);
    }
    vector_sort(&out->accesses, by_address);
}

void access_observer_free(struct access_observer *observer)
{
    vector_free(&observer->tallies);
    vector_free(&observer->spreads);
}
