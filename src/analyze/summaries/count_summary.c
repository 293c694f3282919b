#include "analyze/summaries/count_summary.h"

#include "analyze/summaries/statistics.h"
#include "base/text.h"

#include <math.h>

#define NOTABLE_LATENESS 0.01

/* A counter loses an instant when its thread moves between kinds of core. That does not count as multiplexing. */
#define FULLY_RUNNING 0.9995

static const struct {
    const char *name, *description, *part, *whole;
    bool is_share;
} ratios[] = {
    {.name = "ipc", .description = "instructions per cycle", .part = "instructions", .whole = "cycles"},
    {.name = "ghz", .description = "GHz", .part = "cycles", .whole = "task-clock"},
    {.name = "branch-miss-rate",
     .description = "of branches",
     .part = "branch-misses",
     .whole = "branches",
     .is_share = true},
    {.name = "cache-miss-rate",
     .description = "of cache references",
     .part = "cache-misses",
     .whole = "cache-references",
     .is_share = true},
    {.name = "L1-dcache-miss-rate",
     .description = "of L1-dcache loads",
     .part = "L1-dcache-load-misses",
     .whole = "L1-dcache-loads",
     .is_share = true},
    {.name = "L1-icache-miss-rate",
     .description = "of L1-icache loads",
     .part = "L1-icache-load-misses",
     .whole = "L1-icache-loads",
     .is_share = true},
    {.name = "LLC-miss-rate",
     .description = "of LLC loads",
     .part = "LLC-load-misses",
     .whole = "LLC-loads",
     .is_share = true},
    {.name = "dTLB-miss-rate",
     .description = "of dTLB loads",
     .part = "dTLB-load-misses",
     .whole = "dTLB-loads",
     .is_share = true},
    {.name = "iTLB-miss-rate",
     .description = "of iTLB loads",
     .part = "iTLB-load-misses",
     .whole = "iTLB-loads",
     .is_share = true},
    {.name = "frontend-stall-rate",
     .description = "of cycles",
     .part = "stalled-cycles-frontend",
     .whole = "cycles",
     .is_share = true},
    {.name = "backend-stall-rate",
     .description = "of cycles",
     .part = "stalled-cycles-backend",
     .whole = "cycles",
     .is_share = true},
};

/* Returns why a run has no count for an event that did open, or NULL if it has one. */
static const char *why_not_counted(const struct counts *counts, const struct counted_run *run,
                                   const struct count *count)
{
    if (counts->window && !run->windows)
        return run->missed_windows ? "each window was over before it could be seen"
                                   : "no window of that name was marked";
    if (!counts->window && !run->duration)
        return "the program ended before the delay had passed";
    if (!count->enabled)
        return "the program did not run during the measurement";
    if (!count->running && count->is_on_some_cores)
        return "the program never ran on the kind of core that counts it";
    return count->running ? NULL : "it never got a counter; count fewer events, or smaller groups";
}

static struct event_summary summarise_event(struct count_summary *summary, size_t index)
{
    struct counts *counts = &summary->counts;
    const struct count *first = &counts->runs.items->counts[index];
    size_t runs = counts->runs.count;
    double *values = arena_zeroed(&counts->arena, runs, sizeof *values), enabled = 0, running = 0, squares = 0;
    struct event_summary event = {.name = first->name,
                                  .is_time = first->is_time,
                                  .kernel_refused = first->kernel_refused,
                                  .run_counts = values,
                                  .pmus = arena_zeroed(&counts->arena, first->pmu_count, sizeof *event.pmus),
                                  .pmu_count = first->pmu_count};
    for (size_t i = 0; i < runs; i++) {
        const struct count *count = &counts->runs.items[i].counts[index];
        const char *reason = count->status ? count->reason : why_not_counted(counts, &counts->runs.items[i], count);
        if (reason)
            return (struct event_summary){.name = first->name,
                                          .status = count->status ? count->status : COUNT_NOT_COUNTED,
                                          .reason = reason,
                                          .interval = -1};
        bool lacks_time = (double)count->running < FULLY_RUNNING * (double)count->enabled;
        bool is_scaled = lacks_time && !count->is_on_some_cores;
        event.is_partial |= lacks_time && count->is_on_some_cores;
        values[i] = (double)count->value * (is_scaled ? (double)count->enabled / (double)count->running : 1);
        event.is_scaled |= is_scaled;
        event.count += values[i] / (double)runs;
        enabled += (double)count->enabled;
        running += (double)count->running;
        for (size_t j = 0; j < event.pmu_count; j++)
            event.pmus[j] =
                (struct pmu_count){.pmu = count->pmus[j].pmu, .value = event.pmus[j].value + count->pmus[j].value};
    }
    for (size_t i = 0; i < runs; i++)
        squares += (values[i] - event.count) * (values[i] - event.count);
    event.interval =
        runs > 1 ? student_t(0.05, (double)(runs - 1)) * sqrt(squares / (double)(runs - 1) / (double)runs) : -1;
    event.running = event.is_scaled || event.is_partial ? running / enabled : 1;
    event.per_operation = summary->operations > 0 ? event.count / summary->operations : 0;
    return event;
}

/* Returns the event's modifiers if it was counted and has this name, or else NULL. */
static const char *modifiers_if_named(const struct event_summary *event, const char *name)
{
    const char *alias = text_equal(name, "cycles") ? "cpu-cycles" : name;
    alias = text_equal(name, "branches") ? "branch-instructions" : alias;
    size_t length = strcspn(event->name, ":");
    bool matches = (strlen(name) == length && text_starts_with(event->name, name)) ||
                   (strlen(alias) == length && text_starts_with(event->name, alias));
    return matches && !event->status ? event->name + length : NULL;
}

static void derive_ratio(struct count_summary *summary, size_t ratio, size_t index)
{
    const struct event_summary *part = &summary->events.items[index];
    const char *modifiers = modifiers_if_named(part, ratios[ratio].part);
    vector_each (whole, &summary->events) {
        const char *its_modifiers = modifiers_if_named(whole, ratios[ratio].whole);
        /* Both must have counted the same code. A clock always counts the kernel too. */
        if (modifiers && its_modifiers && text_equal(modifiers, its_modifiers) &&
            part->kernel_refused == whole->kernel_refused && !part->is_partial && !whole->is_partial &&
            !(whole->is_time && *modifiers) && whole->count > 0) {
            vector_push(&summary->derived, {.name = ratios[ratio].name,
                                            .description = ratios[ratio].description,
                                            .event = index,
                                            .value = part->count / whole->count,
                                            .is_share = ratios[ratio].is_share});
            return;
        }
    }
}

static void derive(struct count_summary *summary)
{
    for (size_t i = 0; i < summary->events.count; i++) {
        const struct event_summary *event = &summary->events.items[i];
        if (!event->status && event->is_time && summary->duration > 0)
            vector_push(
                &summary->derived,
                {.name = "cpus", .description = "CPUs busy", .event = i, .value = event->count / summary->duration});
        for (size_t ratio = 0; ratio < COUNT_OF(ratios); ratio++)
            derive_ratio(summary, ratio, i);
    }
}

static void diagnose(struct count_summary *summary, uint64_t missed, bool unmatched)
{
    struct counts *counts = &summary->counts;
    vector_each (event, &summary->events) {
        if (event->is_scaled)
            counts_add_diagnostic(
                counts, DIAGNOSTIC_MULTIPLEXED,
                "There were more events than counters, so the counts marked as scaled are estimates from "
                "part of the time. Count fewer events at once, or put related ones in a {group}.");
        if (event->is_partial)
            counts_add_diagnostic(
                counts, DIAGNOSTIC_SOME_CORES,
                "%s was counted on some kinds of core only, and its count leaves out the others. Keep "
                "the program on those cores with taskset.",
                event->name);
        if (event->kernel_refused)
            counts_add_diagnostic(
                counts, DIAGNOSTIC_KERNEL_NOT_SAMPLED,
                "This user may not measure the kernel, so the counts marked as user only leave it "
                "out. Run as root (in a container, with CAP_PERFMON), or: sudo sysctl kernel.perf_event_paranoid=1");
    }
    if (missed)
        counts_add_diagnostic(
            counts, DIAGNOSTIC_LATE_MARKS,
            "%s window%s ended before hotasm had seen the start, and so %s left out, operations and all. "
            "Make each window last 100 ms or more.",
            text_count(missed).text, plural(missed), missed == 1 ? "is" : "are");
    if (summary->lateness > NOTABLE_LATENESS * summary->duration)
        counts_add_diagnostic(
            counts, DIAGNOSTIC_LATE_MARKS,
            "Counters were read %s after the marks in all, so counts may be off by about %s. Make each window "
            "longer, or leave hotasm a free core.",
            text_duration(summary->lateness).text, text_share(summary->lateness, summary->duration).text);
    if (unmatched)
        counts_add_diagnostic(
            counts, DIAGNOSTIC_UNMATCHED_MARKS,
            "The marks of \"%s\" do not pair up, so there are no figures per operation. A window that "
            "never ended lasts to the end. Give each begin one end.",
            counts->window);
}

static struct counts copy_counts(const struct counts *counts)
{
    struct counts copy = {.command = counts->command, .window = counts->window, .event_count = counts->event_count};
    vector_each (run, &counts->runs)
        vector_push(&copy.runs, *run);
    vector_each (diagnostic, &counts->diagnostics)
        vector_push(&copy.diagnostics, *diagnostic);
    return copy;
}

void count_summary_make(struct count_summary *summary, const struct counts *counts)
{
    *summary = (struct count_summary){.counts = copy_counts(counts)};
    uint64_t missed = 0;
    bool unmatched = false, all_have_operations = true;
    vector_each (run, &counts->runs) {
        summary->duration += (double)run->duration;
        summary->operations += (double)run->operations;
        summary->windows += (double)run->windows;
        summary->lateness += (double)run->lateness;
        missed += run->missed_windows;
        unmatched |= run->marks_are_unmatched;
        all_have_operations &= run->operations > 0;
    }
    double *const means[] = {&summary->duration, &summary->operations, &summary->windows, &summary->lateness};
    for (size_t i = 0; i < COUNT_OF(means); i++)
        *means[i] /= (double)counts->runs.count;
    if (unmatched || !all_have_operations)
        summary->operations = 0;
    for (size_t i = 0; i < counts->event_count; i++)
        vector_push(&summary->events, summarise_event(summary, i));
    derive(summary);
    diagnose(summary, missed, unmatched);
}

const char *count_status_name(enum count_status status)
{
    static const char *const names[] = {
        [COUNT_COUNTED] = "counted", [COUNT_NOT_COUNTED] = "not-counted", [COUNT_UNSUPPORTED] = "unsupported"};
    return names[status];
}

void count_summary_free(struct count_summary *summary)
{
    counts_free(&summary->counts);
    vector_free(&summary->events);
    vector_free(&summary->derived);
}
