#include "analyze/diff/diff_runs.h"

#include "analyze/diff/diff_diagnostics.h"
#include "analyze/diff/diff_window.h"
#include "analyze/report/report_builder.h"
#include "profile/load/generated_classes.h"
#include "profile/model/generated_names.h"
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
    generated_classes_rename(recording, true);
    TRY(profile_select(recording, &selection, DETAIL_ADDRESSES, &run->profile));
    loaded_recording_free(recording);
    struct report_options settings = REPORT_DEFAULTS;
    settings.threshold = MAX(options->threshold, 1);
    run->cache = analysis_cache_new(run->profile, &(struct source_options){.skip = true});
    run->report = report_build(run->cache, &settings, use);
    return NULL;
}

static struct error *refuse_empty_run(const struct run *run)
{
    AUTO(buffer_free) struct buffer reasons = {0};
    vector_each (diagnostic, &run->report.diagnostics)
        if (diagnostic->kind == DIAGNOSTIC_NO_SAMPLES || diagnostic->kind == DIAGNOSTIC_FEW_SAMPLES ||
            diagnostic->kind == DIAGNOSTIC_INCOMPLETE_RUN)
            buffer_printf(&reasons, "%s %s", reasons.size ? "" : ":", diagnostic->message);
    return error_new("\"%s\" has no samples to compare%s", run->path, buffer_text(&reasons));
}

static struct error *take_costs(struct run_reader *reader, struct run *run)
{
    struct diff *diff = reader->diff;
    const struct profile *profile = run->profile;
    const struct report *report = &run->report;
    if (!profile->events.count || !profile->events.items->total.weight)
        return refuse_empty_run(run);
    TRY(diff_check_conditions(diff, profile, run->path, &reader->first));
    diff_carry_diagnostics(diff, report, run->path);
    run->total = profile->events.items->total;
    run->coverage = run_coverage_of(report, run->path);
    run->operations = profile_operations(profile);
    run->threads = thread_times_sum(&profile->threads);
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
        struct mark_clues marks = diff_read_marks(reader->diff, recording);
        bool is_kept = runs->count == 1 || code_size <= KEPT_CODE_LIMIT;
        TRY(analyze_run(reader->diff, run, recording, reader->options,
                        is_kept ? CACHE_KEEPS_EXAMINED_CODE : CACHE_FOR_REPORT_ONLY));
        TRY(take_costs(reader, run));
        run->coverage.marks = marks;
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

static void judge_runs(struct diff *diff, const run_vector runs[SIDE_COUNT], const struct run_options *options)
{
    AUTO(vector_free) VECTOR(struct run_coverage) all = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        vector_each (run, &runs[side]) {
            vector_push(&all, run->coverage);
            struct run_coverage *coverage = vector_last(&all);
            coverage->side = side;
            coverage->cost = (double)run->total.weight / run_divisor(diff, run);
            coverage->wall_time = (double)coverage->duration / run_divisor(diff, run);
        }
    }
    diff->is_limited_in_time = options->selection.to;
    diff_judge_runs(diff, all.items, all.count, options->expected_status);
}

/* A copy agrees with its original, and so makes the runs of a side seem steadier than they are. */
static void check_for_repeats(struct diff *diff, const run_vector *runs)
{
    vector_each (run, runs)
        for (const struct run *earlier = runs->items; earlier < run; earlier++)
            if (earlier->total.samples == run->total.samples && earlier->total.weight == run->total.weight &&
                earlier->coverage.duration == run->coverage.duration && run->coverage.duration) {
                diff_diagnose(diff, DIAGNOSTIC_REPEATED_INPUT,
                              arena_format(&diff->arena,
                                           "\"%s\" seems to be a copy of \"%s\", which makes the intervals too "
                                           "narrow. Keep each run once.",
                                           run->path, earlier->path));
                return;
            }
}

static void explain_missing_operations(struct diff *diff, const run_vector runs[SIDE_COUNT], size_t counted)
{
    bool is_any_cut = false;
    for (int side = 0; side < SIDE_COUNT; side++)
        vector_each (run, &runs[side])
            is_any_cut |=
                run->coverage.windows.are_cut && run->coverage.windows.operations && !run->coverage.windows.unended;
    if (is_any_cut)
        diff_diagnose(diff, DIAGNOSTIC_UNLIKE_RUNS,
                      "A window is cut by --from or --to, or by the --delay or --duration of its recording. Its count "
                      "of operations no longer fits its samples, so costs are for each run. Take whole windows.");
    else if (counted)
        diff_diagnose(diff, DIAGNOSTIC_UNLIKE_RUNS,
                      "Only some runs have a whole count of operations, so costs are for each run. Mark all alike, and "
                      "let each finish.");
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
    judge_runs(diff, runs, options);
    for (int side = 0; side < SIDE_COUNT; side++)
        check_for_repeats(diff, &runs[side]);
    if (!diff->is_per_operation)
        explain_missing_operations(diff, runs, counted);
    if (diff->has_verdict && runs[BEFORE].count == 1 && runs[AFTER].count == 1)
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
