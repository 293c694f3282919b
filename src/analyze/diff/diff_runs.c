#include "analyze/diff/diff_runs.h"

#include "analyze/diff/diff_diagnostics.h"
#include "analyze/diff/diff_window.h"
#include "analyze/diff/generated_names.h"
#include "analyze/report/report_builder.h"
#include "profile/select/profile_builder.h"

/* `recordings` holds at most one recording of each side at a time. */
static struct error *select_through(struct diff *diff, run_vector runs[SIDE_COUNT], struct selection selection,
                                    struct loaded_recording recordings[SIDE_COUNT])
{
    for (int side = 0; side < SIDE_COUNT; side++)
        TRY(recording_load(runs[side].items->path, &runs[side].items->store, &recordings[side]));
    diff->window = selection.window;
    if (!diff->window)
        diff_choose_window(diff, recordings, &selection);
    selection.window = diff->window;
    for (int side = 0; side < SIDE_COUNT; side++) {
        vector_each (run, &runs[side]) {
            if (run != runs[side].items)
                TRY(recording_load(run->path, &run->store, &recordings[side]));
            TRY(profile_select(&recordings[side], &selection, DETAIL_ADDRESSES, &run->profile));
            loaded_recording_free(&recordings[side]);
            run->total = run->profile->events.count ? run->profile->events.items->total : (struct tally){0};
            run->operations = profile_operations(run->profile);
        }
    }
    return NULL;
}

struct error *runs_select(struct diff *diff, run_vector runs[SIDE_COUNT], const struct selection *selection)
{
    struct loaded_recording recordings[SIDE_COUNT] = {0};
    struct error *error = select_through(diff, runs, *selection, recordings);
    for (int side = 0; side < SIDE_COUNT; side++)
        loaded_recording_free(&recordings[side]);
    return error;
}

double run_divisor(const struct diff *diff, const struct run *run)
{
    return diff->is_per_operation ? (double)run->operations : 1;
}

static struct run *median_of(const struct diff *diff, const run_vector *runs)
{
    struct run *median = runs->items;
    vector_each (run, runs) {
        size_t cheaper = 0;
        vector_each (other, runs)
            cheaper += (double)other->total.weight / run_divisor(diff, other) <
                       (double)run->total.weight / run_divisor(diff, run);
        median = cheaper == (runs->count - 1) / 2 ? run : median;
    }
    return median;
}

static void keep_only_costs(struct run *run)
{
    report_free(&run->report);
    analysis_cache_free(TAKE(run->cache));
    profile_free(TAKE(run->profile));
    recording_store_free(&run->store);
}

static struct error *analyze_run(struct diff *diff, struct run *run, double threshold, bool is_median,
                                 struct run_conditions *first)
{
    struct report_options options = REPORT_DEFAULTS;
    options.threshold = MAX(threshold, 1);
    run->cache = analysis_cache_new(run->profile, &(struct source_options){.skip = true});
    run->report = report_build(run->cache, &options, is_median ? CACHE_KEEPS_EXAMINED_CODE : CACHE_FOR_REPORT_ONLY);
    const struct report *report = &run->report;
    if (!run->total.weight)
        return error_new("\"%s\" has no samples to compare%s%s", run->path, report->diagnostics.count ? ": " : "",
                         report->diagnostics.count ? report->diagnostics.items->message : "");
    TRY(diff_check_conditions(diff, run->profile, run->path, first));
    diff_carry_diagnostics(diff, report, run->path);
    for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
        run->time_kinds[kind] = *report->time_kinds[kind];
    vector_each (row, &report->methods)
        vector_push(&run->methods, {.name = name_across_runs(&diff->arena, row->name),
                                    .signature = name_across_runs(&diff->arena, row->signature),
                                    .tally = *row->tally});
    if (!is_median)
        keep_only_costs(run);
    return NULL;
}

/* Returns how many runs have a count of operations. */
static size_t sum_sides(struct diff *diff, const run_vector runs[SIDE_COUNT])
{
    size_t counted = 0;
    for (int side = 0; side < SIDE_COUNT; side++) {
        diff->sides[side].run_count = runs[side].count;
        vector_each (run, &runs[side]) {
            diff->sides[side].samples += run->total.samples;
            diff->sides[side].operations += run->operations;
            counted += run->operations > 0;
        }
    }
    return counted;
}

struct error *runs_analyze(struct diff *diff, run_vector runs[SIDE_COUNT], double threshold,
                           struct run *medians[SIDE_COUNT])
{
    struct run_conditions first = {0};
    size_t counted = sum_sides(diff, runs);
    diff->is_per_operation = counted == runs[BEFORE].count + runs[AFTER].count;
    for (int side = 0; side < SIDE_COUNT; side++) {
        medians[side] = median_of(diff, &runs[side]);
        diff->sides[side].report = &medians[side]->report;
        vector_each (run, &runs[side])
            TRY(analyze_run(diff, run, threshold, run == medians[side], &first));
    }
    if (counted && !diff->is_per_operation)
        diff_diagnose(
            diff, DIAGNOSTIC_UNLIKE_RUNS,
            "Only some runs have a whole count of operations, so costs are for each run. Mark all alike, and let "
            "each finish.");
    if (runs[BEFORE].count == 1 && runs[AFTER].count == 1)
        diff_diagnose(diff, DIAGNOSTIC_SINGLE_RUNS,
                      "With one run a side, only sampling noise is known. The intervals allow 2% more for what differs "
                      "from run to run, which a JIT or a busy machine can far exceed. To measure that, give a folder "
                      "of five or more runs on each side.");
    return NULL;
}

void runs_free(run_vector *runs)
{
    vector_each (run, runs) {
        keep_only_costs(run);
        vector_free(&run->methods);
    }
    vector_free(runs);
}
