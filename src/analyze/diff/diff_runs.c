#include "analyze/diff/diff_runs.h"

#include "analyze/diagnostics/diagnostics.h"
#include "analyze/diff/generated_names.h"
#include "base/text.h"

/* The JMH plug-in's. */
#define MEASUREMENT_WINDOW "measurement"

/* What all runs must share, or had better. */
struct conditions {
    const char *path, *event, *architecture, *processor, *sampler;
    uint64_t flags;
};

static struct error *read_profile(const char *path, struct selection selection, struct profile **profile)
{
    AUTO_POINTER(reader_free) struct reader *reader = NULL;
    *profile = profile_new(&selection);
    TRY(reader_open(path, &reader));
    TRY(profile_add(*profile, reader, path));
    profile_seal(*profile);
    return NULL;
}

static struct report *report_of(struct profile *profile, const struct diff_options *options)
{
    struct report_options settings = REPORT_DEFAULTS;
    settings.threshold = MAX(options->threshold, 1);
    settings.no_source = true;
    return report_new(profile, &settings);
}

static void diagnose(struct diff *diff, const char *code, const char *message)
{
    message = arena_intern(&diff->arena, message);
    vector_each (known, &diff->diagnostics)
        if (known->message == message)
            return;
    vector_push(&diff->diagnostics, {arena_intern(&diff->arena, code), message});
}

static struct error *check_conditions(struct diff *diff, const struct profile *profile, const char *path,
                                      struct conditions *first)
{
    struct arena *arena = &diff->arena;
    const struct profile_event *event = profile->events.items;
    struct conditions own = {path,
                             arena_intern(arena, event->name),
                             arena_intern(arena, profile->architecture),
                             arena_intern(arena, profile->processor),
                             arena_intern(arena, profile->sampler),
                             event->flags};
    *first = first->path ? *first : own;
    if (own.architecture && first->architecture && own.architecture != first->architecture)
        return error_new("\"%s\" is from %s and \"%s\" is from %s, so their code and costs cannot be compared; read "
                         "their reports side by side",
                         first->path, first->architecture, path, own.architecture);
    if (own.event != first->event)
        return error_new("\"%s\" samples %s and \"%s\" samples %s, which cannot be compared; record both with -e %s",
                         first->path, first->event, path, own.event, first->event);
    if ((own.flags ^ first->flags) & (EVENT_NO_KERNEL | EVENT_NO_USER))
        diagnose(diff, "unlike-runs",
                 "Only some runs sampled the kernel, so it looks like a change. Record all as the same user.");
    if (own.processor != first->processor || own.sampler != first->sampler)
        diagnose(diff, "unlike-runs",
                 arena_format(
                     arena,
                     "The runs differ in their %s, which may be the cause of any change. Record all in the same way.",
                     own.processor != first->processor ? "processor" : "sampler"));
    diff->event = own.event;
    diff->is_time = own.flags & EVENT_IS_TIME;
    return NULL;
}

/* Those that make a cost wrong. */
static void carry_diagnostics(struct diff *diff, const struct report *report, const char *path)
{
    static const char *const codes[] = {"few-samples",    "samples-lost",   "throttled",      "multiplexed",
                                        "truncated",      "damaged",        "clock-mismatch", "still-compiling",
                                        "unsampled-time", "unmatched-marks"};
    vector_each (diagnostic, &report->diagnostics)
        for (size_t i = 0; i < COUNT_OF(codes); i++) {
            size_t seen = 0;
            vector_each (known, &diff->diagnostics)
                seen += text_equal(known->code, codes[i]);
            if (text_equal(diagnostic->code, codes[i]) && seen < SIDE_COUNT)
                diagnose(diff, codes[i], arena_format(&diff->arena, "%s: %s", path, diagnostic->message));
        }
}

static struct error *read_run(struct diff *diff, const char *path, const struct diff_options *options,
                              struct conditions *first, run_vector *runs)
{
    struct selection selection = options->selection;
    selection.window = diff->window;
    AUTO_POINTER(profile_free) struct profile *profile = NULL;
    TRY(read_profile(path, selection, &profile));
    AUTO_POINTER(report_free) struct report *report = report_of(profile, options);
    if (!profile->events.count || !profile->events.items->total.weight)
        return error_new("\"%s\" has no samples to compare%s%s", path, report->diagnostics.count ? ": " : "",
                         report->diagnostics.count ? report->diagnostics.items->message : "");
    TRY(check_conditions(diff, profile, path, first));
    carry_diagnostics(diff, report, path);
    struct run run = {path, .total = profile->events.items->total, .operations = report_operations(report)};
    for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
        run.time_kinds[kind] = *report->time_kinds[kind];
    vector_each (row, &report->methods)
        vector_push(&run.methods, {name_across_runs(&diff->arena, row->name),
                                   name_across_runs(&diff->arena, row->signature), *row->tally});
    vector_push(runs, run);
    return NULL;
}

/* The window whose marks count operations, if there is no doubt which that is. */
static struct error *find_window(struct diff *diff, const char *path, struct selection selection, const char **found)
{
    AUTO_POINTER(profile_free) struct profile *whole = NULL;
    TRY(read_profile(path, selection, &whole));
    size_t counting = 0;
    vector_each (name, &whole->window_names) {
        AUTO_POINTER(profile_free) struct profile *part = NULL;
        selection.window = *name;
        TRY(read_profile(path, selection, &part));
        if (!part->operations || text_equal(*found, MEASUREMENT_WINDOW))
            continue;
        bool is_first = !counting++;
        *found = is_first || text_equal(*name, MEASUREMENT_WINDOW) ? arena_intern(&diff->arena, *name) : NULL;
    }
    if (counting && !*found)
        diagnose(
            diff, "several-windows",
            arena_format(&diff->arena,
                         "Several windows count operations (%s), so whole runs are compared. Choose one with --window.",
                         quoted_list(&diff->arena, &whole->window_names)));
    return NULL;
}

static struct error *choose_window(struct diff *diff, const struct diff_input inputs[SIDE_COUNT],
                                   const struct diff_options *options)
{
    const char *found[SIDE_COUNT] = {0};
    diff->window = options->selection.window;
    for (int side = 0; !options->selection.window && side < SIDE_COUNT; side++)
        TRY(find_window(diff, inputs[side].paths[0], options->selection, &found[side]));
    if (found[BEFORE] != found[AFTER])
        diagnose(
            diff, "unlike-runs",
            "The two sides do not mark the same window with operations, so whole runs are compared. Mark both alike.");
    else if (found[BEFORE])
        diff->window = found[BEFORE];
    return NULL;
}

struct error *runs_read(struct diff *diff, const struct diff_input inputs[SIDE_COUNT],
                        const struct diff_options *options, run_vector runs[SIDE_COUNT])
{
    struct conditions first = {0};
    size_t counted = 0;
    TRY(choose_window(diff, inputs, options));
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (const char *const *path = inputs[side].paths; *path; path++)
            TRY(read_run(diff, *path, options, &first, &runs[side]));
        diff->sides[side] = (struct diff_side){arena_intern(&diff->arena, inputs[side].name), runs[side].count};
        vector_each (run, &runs[side]) {
            diff->sides[side].samples += run->total.samples;
            diff->sides[side].operations += run->operations;
            counted += run->operations > 0;
        }
    }
    diff->is_per_operation = counted == runs[BEFORE].count + runs[AFTER].count;
    if (counted && !diff->is_per_operation)
        diagnose(diff, "unlike-runs",
                 "Only some runs have a whole count of operations, so costs are for each run. Mark all alike, and let "
                 "each finish.");
    if (runs[BEFORE].count == 1 && runs[AFTER].count == 1)
        diagnose(diff, "single-runs",
                 "With one run a side, only sampling noise is known. The intervals allow 2% more for what differs from "
                 "run to run, which a JIT "
                 "or a busy machine can far exceed. To measure that, give a folder of five or more runs on each side.");
    return NULL;
}

double run_divisor(const struct diff *diff, const struct run *run)
{
    return diff->is_per_operation ? (double)run->operations : 1;
}

struct error *runs_open_median(struct diff *diff, int side, const run_vector *runs, const struct diff_options *options)
{
    const struct run *median = runs->items;
    vector_each (run, runs) {
        size_t cheaper = 0;
        vector_each (other, runs)
            cheaper += (double)other->total.weight / run_divisor(diff, other) <
                       (double)run->total.weight / run_divisor(diff, run);
        median = cheaper == (runs->count - 1) / 2 ? run : median;
    }
    struct selection selection = options->selection;
    selection.window = diff->window;
    AUTO_POINTER(profile_free) struct profile *profile = NULL;
    TRY(read_profile(median->path, selection, &profile));
    diff->sides[side].report = report_of(TAKE(profile), options);
    return NULL;
}

void runs_free(run_vector *runs)
{
    vector_each (run, runs)
        vector_free(&run->methods);
    vector_free(runs);
}
