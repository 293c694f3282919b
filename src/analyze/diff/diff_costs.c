#include "analyze/diff/diff_costs.h"

#include "analyze/summaries/statistics.h"
#include "base/clock.h"
#include "base/text.h"
#include "profile/model/generated_names.h"

#include <math.h>

/* Where a side has only one run, runs are assumed to have this standard deviation. The diff says so. */
#define ASSUMED_SPREAD 0.02

/* Knowing the sampling noise is worth this many degrees of freedom. */
#define FREEDOM_OF_NOISE 4

/* This part of the chance of an error goes to the total. The methods share the rest. */
#define TOTALS_PART 0.25

/* Wall time is not sampled. It is taken to be as exact as this many samples are, which is to 1%. */
enum { WALL_TIME_SAMPLES = 10000 };

/* It has a tally for each run: first those before, then those after. */
struct series {
    const char *name, *signature;
    struct tally *tallies;
};

static struct estimate estimate_of(const struct diff *diff, const run_vector *runs, const struct tally *tallies)
{
    double count = (double)runs->count, mean = 0, squares = 0, noise = 0;
    for (size_t i = 0; i < runs->count; i++) {
        double cost = (double)tallies[i].weight / run_divisor(diff, &runs->items[i]);
        mean += cost / count;
        noise += tallies[i].samples ? cost * cost / (double)tallies[i].samples / count : 0;
    }
    if (runs->count == 1)
        return (struct estimate){.mean = mean, .variance = noise + pow(ASSUMED_SPREAD * mean, 2), .freedom = INFINITY};
    for (size_t i = 0; i < runs->count; i++)
        squares += pow((double)tallies[i].weight / run_divisor(diff, &runs->items[i]) - mean, 2);
    /* Runs may agree better than their sampling noise, by luck. That noise is known better than a few runs tell it. */
    if (squares / (count - 1) < noise)
        return (struct estimate){.mean = mean, .variance = noise / count, .freedom = count - 1 + FREEDOM_OF_NOISE};
    return (struct estimate){.mean = mean, .variance = squares / (count - 1) / count, .freedom = count - 1};
}

/* A lone run is taken to vary as the repeated runs of the other side do. */
static void borrow_spread(struct estimate *lone, struct estimate repeated, size_t count)
{
    double variance = repeated.mean > 0 ? repeated.variance * (double)count * pow(lone->mean / repeated.mean, 2) : 0;
    if (variance > lone->variance)
        *lone = (struct estimate){.mean = lone->mean, .variance = variance, .freedom = repeated.freedom};
}

static struct comparison compare(const struct diff *diff, const run_vector runs[SIDE_COUNT], struct series series,
                                 bool is_total)
{
    struct estimate estimates[SIDE_COUNT] = {estimate_of(diff, &runs[BEFORE], series.tallies),
                                             estimate_of(diff, &runs[AFTER], series.tallies + runs[BEFORE].count)};
    for (int side = 0; side < SIDE_COUNT; side++)
        if (runs[side].count == 1 && runs[!side].count > 1)
            borrow_spread(&estimates[side], estimates[!side], runs[!side].count);
    double share = is_total ? 0
                            : (estimates[BEFORE].mean + estimates[AFTER].mean) /
                                  (diff->total.cost[BEFORE] + diff->total.cost[AFTER]);
    struct ratio_interval interval = ratio_interval(
        estimates[BEFORE], estimates[AFTER], DIFF_ERROR_CHANCE * (is_total ? TOTALS_PART : (1 - TOTALS_PART) * share));
    return (struct comparison){.name = series.name,
                               .signature = series.signature,
                               .cost = {estimates[BEFORE].mean, estimates[AFTER].mean},
                               .low = diff->has_verdict ? interval.low - 1 : NAN,
                               .high = diff->has_verdict ? interval.high - 1 : NAN,
                               .is_significant = diff->has_verdict && interval.excludes_one};
}

static int greatest_difference_first(const void *left, const void *right)
{
    const struct comparison *a = left, *b = right;
    ORDER_BY(fabs(b->cost[AFTER] - b->cost[BEFORE]), fabs(a->cost[AFTER] - a->cost[BEFORE]));
    ORDER_BY(text_compare(a->name, b->name), 0);
    return text_compare(a->signature, b->signature);
}

/* A name that only one side has may be on the other with another number in it. */
static void match_renumbered(struct diff *diff, run_vector runs[SIDE_COUNT])
{
    AUTO(map_free) struct map sides = {0};
    AUTO(map_free) struct map lone = {0};
    for (int pass = 0; pass < 3; pass++)
        for (int side = 0; side < SIDE_COUNT; side++)
            vector_each (run, &runs[side])
                vector_each (row, &run->methods) {
                    uint64_t seen = map_get(&sides, (uintptr_t)row->name, 0), both = 1 << BEFORE | 1 << AFTER;
                    const char *general = pass && seen != both ? name_across_builds(&diff->arena, row->name) : NULL;
                    uint64_t lone_on = map_get(&lone, (uintptr_t)general, 0);
                    if (pass == 0)
                        map_set(&sides, (uintptr_t)row->name, 0, seen | 1U << side);
                    else if (pass == 1 && general)
                        map_set(&lone, (uintptr_t)general, 0, lone_on | 1U << side);
                    else if (general && lone_on == both)
                        row->name = general;
                }
}

static void compare_methods(struct diff *diff, const run_vector runs[SIDE_COUNT])
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(vector_free) VECTOR(struct series) all = {0};
    AUTO(map_free) struct map numbers = {0};
    size_t index = 0, count = runs[BEFORE].count + runs[AFTER].count;
    for (int side = 0; side < SIDE_COUNT; side++) {
        vector_each (run, &runs[side]) {
            vector_each (row, &run->methods) {
                uint64_t number = map_get(&numbers, (uintptr_t)row->name, (uintptr_t)row->signature);
                if (!number) {
                    vector_push(&all, {.name = row->name,
                                       .signature = row->signature,
                                       .tallies = arena_zeroed(&arena, count, sizeof(struct tally))});
                    map_set(&numbers, (uintptr_t)row->name, (uintptr_t)row->signature, number = all.count);
                }
                tally_add(&all.items[number - 1].tallies[index], row->tally);
            }
            index++;
        }
    }
    vector_each (series, &all) {
        struct comparison comparison = compare(diff, runs, *series, false);
        if (comparison.cost[BEFORE] + comparison.cost[AFTER] > 0)
            vector_push(&diff->methods, comparison);
    }
    vector_sort(&diff->methods, greatest_difference_first);
}

/* Compares one kind of time, or the total if `kind` is TIME_KIND_COUNT. */
static struct comparison compare_kind(const struct diff *diff, const run_vector runs[SIDE_COUNT], size_t kind)
{
    bool is_total = kind == TIME_KIND_COUNT;
    AUTO(vector_free) VECTOR(struct tally) tallies = {0};
    for (int side = 0; side < SIDE_COUNT; side++)
        vector_each (run, &runs[side])
            vector_push(&tallies, is_total ? run->total : run->time_kinds[kind]);
    return compare(diff, runs,
                   (struct series){.name = is_total ? "total" : time_kinds[kind].title,
                                   .signature = is_total ? NULL : time_kinds[kind].name,
                                   .tallies = tallies.items},
                   is_total);
}

static struct comparison compare_wall_time(const struct diff *diff, const run_vector runs[SIDE_COUNT])
{
    AUTO(vector_free) VECTOR(struct tally) tallies = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        vector_each (run, &runs[side]) {
            if (!run->coverage.duration)
                return (struct comparison){.name = "wall"};
            vector_push(&tallies, {.samples = WALL_TIME_SAMPLES, .weight = run->coverage.duration});
        }
    }
    return compare(diff, runs, (struct series){.name = "wall", .tallies = tallies.items}, true);
}

/* A run that was never blocked is taken to have been so for a microsecond, so that there is a ratio. */
static void compare_blocked_time(struct diff *diff, const run_vector runs[SIDE_COUNT])
{
    AUTO(vector_free) VECTOR(struct tally) working = {0};
    AUTO(vector_free) VECTOR(struct tally) all = {0};
    double busy[SIDE_COUNT] = {0};
    diff->blocked.name = diff->all_blocked.name = "blocked";
    for (int side = 0; side < SIDE_COUNT; side++) {
        vector_each (run, &runs[side]) {
            if (!run->threads.working_life || run->threads.misses_threads)
                return;
            busy[side] += (double)run->threads.all_busy / run_divisor(diff, run) / (double)runs[side].count;
            vector_push(&working,
                        {.samples = WALL_TIME_SAMPLES, .weight = MAX(run->threads.working_blocked, MICROSECOND)});
            vector_push(&all, {.samples = WALL_TIME_SAMPLES, .weight = MAX(run->threads.all_blocked, MICROSECOND)});
        }
    }
    diff->blocked = compare(diff, runs, (struct series){.name = "blocked", .tallies = working.items}, true);
    diff->all_blocked = compare(diff, runs, (struct series){.name = "blocked", .tallies = all.items}, true);
    diff->added_busy_time = fmax(busy[AFTER] - busy[BEFORE], 0);
}

void diff_costs_add(struct diff *diff, run_vector runs[SIDE_COUNT])
{
    diff->total = compare_kind(diff, runs, TIME_KIND_COUNT);
    diff->wall = compare_wall_time(diff, runs);
    compare_blocked_time(diff, runs);
    for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++) {
        struct comparison comparison = compare_kind(diff, runs, kind);
        if (comparison.cost[BEFORE] + comparison.cost[AFTER] > 0)
            vector_push(&diff->time_kinds, comparison);
    }
    vector_sort(&diff->time_kinds, greatest_difference_first);
    match_renumbered(diff, runs);
    compare_methods(diff, runs);
}
