#include "analyze/diff/diff_runs.h"

#include "analyze/diff/diff_diagnostics.h"
#include "analyze/diff/diff_window.h"
#include "analyze/diff/generated_names.h"
#include "analyze/report/report_builder.h"
#include "profile/select/profile_builder.h"

/*
 * Any run may turn out to be the median, whose code is compared. Runs are kept whole until a side holds this many bytes
 * of machine code, so that small ones are read only once, and many large ones do not use up the memory.
 */
enum { KEPT_CODE_LIMIT = 4 << 20 };

struct run_reader {
    struct diff *diff;
    const struct run_options *options;
    struct loaded_recording recordings[SIDE_COUNT]; /* Each side has at most one loaded at a time. */
    struct run_conditions first;
};

static void keep_only_costs(struct run *run)
{
    report_free(&run->report);
    analysis_cache_free(TAKE(run->cache));
    profile_free(TAKE(run->profile));
    recording_store_free(&run->store);
}

/* Frees the recording as soon as its samples are selected. */
static struct error *analyze_run(const struct diff *diff, struct run *run, struct loaded_recording *recording,
                                 const struct run_options *options, enum cache_use use)
{
    struct selection selection = options->selection;
    selection.window = diff->window;
    TRY(profile_select(recording, &selection, DETAIL_ADDRESSES, &run->profile));
    loaded_recording_free(recording);
    struct report_options settings = REPORT_DEFAULTS;
    settings.threshold = MAX(options->threshold, 1);
    run->cache = analysis_cache_new(run->profile, &(struct source_options){.skip = true});
    run->report = report_build(run->cache, &settings, use);
    return NULL;
}

static struct error *take_costs(struct run_reader *reader, struct run *run)
{
    struct diff *diff = reader->diff;
    const struct profile *profile = run->profile;
    const struct report *report = &run->report;
    if (!profile->events.count || !profile->events.items->total.weight)
        return error_new("\"%s\" has no samples to compare%s%s", run->path, report->diagnostics.count ? ": " : "",
                         report->diagnostics.count ? report->diagnostics.items->message : "");
    TRY(diff_check_conditions(diff, profile, run->path, &reader->first));
    diff_carry_diagnostics(diff, report, run->path);
    run->total = profile->events.items->total;
    run->operations = profile_operations(profile);
    for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
        run->time_kinds[kind] = *report->time_kinds[kind];
    vector_each (row, &report->methods)
        vector_push(&run->methods, {.name = name_across_runs(&diff->arena, row->name),
                                    .signature = name_across_runs(&diff->arena, row->signature),
                                    .tally = *row->tally});
    return NULL;
}

/* The side's first recording has been loaded already. */
static struct error *read_side(struct run_reader *reader, int side, run_vector *runs)
{
    struct loaded_recording *recording = &reader->recordings[side];
    size_t code_size = 0;
    vector_each (run, runs) {
        if (run != runs->items)
            TRY(recording_load(run->path, &run->store, recording));
        vector_each (code, &recording->codes)
            code_size += (*code)->bytes.bytes.size;
        bool is_kept = runs->count == 1 || code_size <= KEPT_CODE_LIMIT;
        TRY(analyze_run(reader->diff, run, recording, reader->options,
                        is_kept ? CACHE_KEEPS_EXAMINED_CODE : CACHE_FOR_REPORT_ONLY));
        TRY(take_costs(reader, run));
        if (!is_kept)
            keep_only_costs(run);
    }
    return NULL;
}

static struct error *read_sides(struct run_reader *reader, run_vector runs[SIDE_COUNT])
{
    for (int side = 0; side < SIDE_COUNT; side++)
        TRY(recording_load(runs[side].items->path, &runs[side].items->store, &reader->recordings[side]));
    reader->diff->window = reader->options->selection.window;
    if (!reader->diff->window)
        diff_choose_window(reader->diff, reader->recordings, &reader->options->selection);
    for (int side = 0; side < SIDE_COUNT; side++)
        TRY(read_side(reader, side, &runs[side]));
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

struct error *runs_read(struct diff *diff, run_vector runs[SIDE_COUNT], const struct run_options *options)
{
    struct run_reader reader = {.diff = diff, .options = options};
    struct error *error = read_sides(&reader, runs);
    for (int side = 0; side < SIDE_COUNT; side++)
        loaded_recording_free(&reader.recordings[side]);
    TRY(error);
    size_t counted = sum_sides(diff, runs);
    diff->is_per_operation = counted == runs[BEFORE].count + runs[AFTER].count;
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

struct error *runs_open_median(const struct diff *diff, run_vector *runs, const struct run_options *options,
                               struct run **median)
{
    struct run *run = *median = median_of(diff, runs);
    if (run->profile)
        return NULL;
    AUTO(loaded_recording_free) struct loaded_recording recording = {0};
    TRY(recording_load(run->path, &run->store, &recording));
    return analyze_run(diff, run, &recording, options, CACHE_KEEPS_EXAMINED_CODE);
}

void runs_free(run_vector *runs)
{
    vector_each (run, runs) {
        keep_only_costs(run);
        vector_free(&run->methods);
    }
    vector_free(runs);
}
