#include "analyze/diff/diff_verdict.h"

#include "analyze/diagnostics/unsampled_time.h"
#include "analyze/diff/diff_diagnostics.h"
#include "base/clock.h"
#include "recording/event_traits.h"

#include <inttypes.h>

enum { NAMED_RUN_LIMIT = 5, FEWEST_NOTABLE_LOSSES = 50 };

/* A virtual machine's pause, or the last periods of many threads, can leave this much time without samples. */
#define SHORTEST_NOTABLE_GAP (200 * MILLISECOND)

/* Runs whose lengths differ by at most this share are as long as each other. */
#define LENGTH_TOLERANCE 0.02

/* If one run lacks this much more of its cost than another, the gap could hide a change or pass for one. */
#define MISSING_SHARE_TOLERANCE 0.1

static const char *defect_of(const struct report *report)
{
    const struct profile *profile = report->profile;
    if (profile->damage.truncated_recordings)
        return "is a recording without an end: it was cut, or hotasm was killed, ran out of disk or is still running";
    if (profile->damage.frames || profile->damage.records)
        return "is a damaged recording";
    /* In a run that is known to have ended well, these diagnostics are about a runtime's names, unless DTrace died. */
    if (profile->endings.items->kind != ENDING_UNKNOWN && profile->properties.method != SAMPLED_BY_DTRACE)
        return NULL;
    vector_each (diagnostic, &report->diagnostics)
        if (diagnostic->kind == DIAGNOSTIC_TRUNCATED || diagnostic->kind == DIAGNOSTIC_DAMAGED)
            return diagnostic->kind == DIAGNOSTIC_TRUNCATED ? "is truncated" : "was made from damaged data";
    return NULL;
}

/* The result stays below 1, so that a true cost can be worked out from it. */
static double share_of(double part, double rest)
{
    return part > 0 ? MIN(part / (part + rest), 0.999) : 0;
}

/* Returns the share of the event that is left after lost samples and throttling. */
static double share_kept_by_kernel(const struct profile_event *event)
{
    double kept = 1;
    if (event->lost >= FEWEST_NOTABLE_LOSSES)
        kept *= 1 - profile_event_lost_share(event);
    double in_all_threads = (double)event->total.weight + (double)event->of_other_threads.weight;
    if (event->flags & EVENT_IS_TIME && event->throttled_time >= SHORTEST_NOTABLE_GAP)
        kept *= in_all_threads / (in_all_threads + (double)event->throttled_time);
    return kept;
}

/* Only for such an event does time in the kernel tell how much it would have counted there. */
static bool measures_time(const struct profile_event *event)
{
    return event_measures_time(event->name, event->flags);
}

struct run_coverage run_coverage_of(const struct report *report, const char *path)
{
    const struct profile *profile = report->profile;
    struct selected_cpu_time time = selected_cpu_time_of(profile);
    double kept = share_kept_by_kernel(profile->events.items);
    double unexplained = time.unexplained >= (double)SHORTEST_NOTABLE_GAP ? time.unexplained : 0;
    bool gap_is_slight = kept >= 1 && unexplained <= 0 && time.unreached < (double)NOTABLE_UNSAMPLED_TIME;
    double kernel_time = measures_time(profile->events.items) ? time.in_kernel : 0;
    return (struct run_coverage){.path = path,
                                 .ending = *profile->endings.items,
                                 .defect = defect_of(report),
                                 .windows = profile->windows,
                                 .start = MAX(profile->endings.items->delay, profile->selection.from),
                                 .duration = profile->selected_duration,
                                 .missing_share = 1 - kept * (1 - share_of(time.unreached + unexplained, time.sampled)),
                                 .gap_is_slight = gap_is_slight,
                                 .kernel_time = kernel_time,
                                 .kernel_share = share_of(kernel_time, time.sampled),
                                 .is_partly_selected = is_partly_selected(profile)};
}

/* Tells whether the recording stopped while the program ran on, or began after the program had. */
static bool is_excerpt(const struct run_coverage *run)
{
    enum ending_kind kind = run->ending.kind;
    return kind == ENDING_DURATION || kind == ENDING_DETACH || kind == ENDING_PROCESS_GONE;
}

/* What all the runs have in common. */
struct likeness {
    bool all_are_excerpts, all_leave_work_running, all_have_marks;
    bool have_equal_times; /* They were recorded, or selected, for equally long. */
    bool have_equal_work;  /* Their windows are whole, and either count operations or are equally many. */
    bool all_exit_alike;
    uint64_t earliest_start;
    size_t fewest_unended_windows; /* This is among the runs that have marks. */
};

static struct likeness likeness_of(const struct diff *diff, const struct run_coverage *runs, size_t count)
{
    struct likeness all = {.all_are_excerpts = true,
                           .all_leave_work_running = true,
                           .all_have_marks = true,
                           .have_equal_work = diff->window,
                           .all_exit_alike = true,
                           .earliest_start = UINT64_MAX,
                           .fewest_unended_windows = SIZE_MAX};
    bool were_timed_alike = true;
    uint64_t shortest = UINT64_MAX, longest = 0;
    for (const struct run_coverage *run = runs; run < runs + count; run++) {
        all.all_are_excerpts &= is_excerpt(run);
        all.all_leave_work_running &= run->ending.left_work_running;
        all.all_have_marks &= run->marks.has_marks;
        all.earliest_start = MIN(all.earliest_start, run->start);
        if (run->marks.has_marks)
            all.fewest_unended_windows = MIN(all.fewest_unended_windows, run->marks.unended_windows);
        all.have_equal_work &= diff->is_per_operation || (!run->windows.unended && !run->windows.are_cut &&
                                                          run->windows.count == runs->windows.count);
        all.all_exit_alike &= run->ending.kind == ENDING_EXIT && run->ending.status == runs->ending.status;
        were_timed_alike &= run->ending.kind == ENDING_DURATION && run->ending.duration == runs->ending.duration &&
                            run->ending.delay == runs->ending.delay;
        shortest = MIN(shortest, run->duration);
        longest = MAX(longest, run->duration);
    }
    /* A run that happens to end by itself when another is stopped has still done more of the work. */
    all.have_equal_times = were_timed_alike || ((all.all_are_excerpts || diff->is_limited_in_time) &&
                                                (double)(longest - shortest) <= LENGTH_TOLERANCE * (double)longest);
    return all;
}

static const char *describe_failure(struct arena *arena, const struct run_coverage *run, struct likeness all,
                                    uint32_t expected_status)
{
    const struct run_ending *ending = &run->ending;
    if (ending->kind == ENDING_SIGNAL)
        return arena_format(arena, "is of a program that was ended by signal %" PRIu64 ". Record a run that finishes.",
                            ending->status);
    if (run->defect)
        return arena_format(arena, "%s. Get a whole copy, or record again.", run->defect);
    if (run->marks.has_failed)
        return "is of a benchmark that failed, as by an exception. Its own output says why.";
    if (ending->kind == ENDING_EXIT && ending->was_interrupted)
        return "is of a run that was interrupted. Let it finish, or stop all runs with the same --duration.";
    if (ending->kind != ENDING_EXIT || ending->status == expected_status)
        return NULL;
    if (all.all_exit_alike)
        return arena_format(arena,
                            "is of a program that exited with status %" PRIu64 ", as in every run. Mend the program, "
                            "or if that is how it succeeds, give --expect-status %" PRIu64 ".",
                            ending->status, ending->status);
    return arena_format(arena,
                        "is of a program that exited with status %" PRIu64 ", not %u. Record a run that succeeds.",
                        ending->status, expected_status);
}

static bool ends_in_a_window(const struct run_coverage *run, struct likeness all)
{
    /* A program may never end its window. Beside runs without marks, only a run whose end is not known is in doubt. */
    bool is_in_doubt = run->ending.kind == ENDING_UNKNOWN && !all.all_have_marks;
    return run->marks.unended_windows > (is_in_doubt ? 0 : all.fewest_unended_windows);
}

static const char *describe_cut(struct arena *arena, const struct run_coverage *run, struct likeness all)
{
    if (all.have_equal_work)
        return NULL;
    if (run->start > all.earliest_start)
        return arena_format(arena,
                            "leaves out the first %s of its run by --delay, which is more than other runs do. Record "
                            "all with the same --delay, or give that time as --from here.",
                            text_duration((double)run->start).text);
    if (all.have_equal_times)
        return NULL;
    if (is_excerpt(run))
        return arena_format(arena, "%s, and has %s of the program's run. %s",
                            run->ending.kind == ENDING_DURATION ? "was cut short by --duration" : "is of an attach",
                            text_duration((double)run->duration).text,
                            all.all_are_excerpts
                                ? "Other runs differ in length: give all the same --delay and --duration, or --to here."
                                : "Record all runs whole, or all with the same --duration.");
    if (ends_in_a_window(run, all))
        return "has a window that never ended, unlike other runs, so its work was cut short. Record a run that "
               "finishes.";
    if (run->ending.left_work_running && !all.all_leave_work_running)
        return "is of a command that exited while its processes went on working, unlike other runs. Make the command "
               "wait for them.";
    return NULL;
}

static double missing_cost(const struct run_coverage *run)
{
    return run->cost * run->missing_share / (1 - run->missing_share);
}

/* A gap does no harm if all runs lack the same share, or the same amount. */
static const char *describe_gap(struct arena *arena, const struct run_coverage *run, const struct run_coverage *fullest)
{
    if (run->gap_is_slight || run->missing_share - fullest->missing_share <= MISSING_SHARE_TOLERANCE ||
        missing_cost(run) - missing_cost(fullest) <= MISSING_SHARE_TOLERANCE * (run->cost + missing_cost(run)))
        return NULL;
    return arena_format(arena, "has no samples for %s of its cost, against %s in \"%s\". Its own report says why.",
                        text_share(run->missing_share, 1).text, text_share(fullest->missing_share, 1).text,
                        fullest->path);
}

/* The means of one side's runs. */
struct side_costs {
    double sampled, with_kernel, kernel_time, wall_time;
};

static struct side_costs costs_of_side(const struct run_coverage *runs, size_t count, int side)
{
    struct side_costs mean = {0};
    double run_count = 0;
    for (const struct run_coverage *run = runs; run < runs + count; run++)
        run_count += run->side == side;
    for (const struct run_coverage *run = runs; run < runs + count; run++) {
        if (run->side != side)
            continue;
        mean.sampled += run->cost / run_count;
        mean.with_kernel += run->cost / (1 - run->kernel_share) / run_count;
        mean.kernel_time += run->kernel_time / run_count;
        mean.wall_time += run->wall_time / run_count;
    }
    return mean;
}

/* A kernel without samples stands against a verdict only if it hides that the program got slower. */
static const char *describe_hidden_slowdown(struct arena *arena, const struct run_coverage *runs, size_t count)
{
    struct side_costs before = costs_of_side(runs, count, BEFORE), after = costs_of_side(runs, count, AFTER);
    if (before.sampled <= 0 || after.with_kernel <= after.sampled)
        return NULL;
    double share_before = 1 - before.sampled / before.with_kernel, share_after = 1 - after.sampled / after.with_kernel;
    double seen_ratio = after.sampled / before.sampled, true_ratio = after.with_kernel / before.with_kernel;
    double added_time = after.kernel_time * (1 - share_before / share_after);
    if (true_ratio <= MAX(seen_ratio, 1) * (1 + MISSING_SHARE_TOLERANCE) || added_time < (double)SHORTEST_NOTABLE_GAP)
        return NULL;
    /* A selection's part of that time is only an estimate, so its wall time must bear it out. */
    if (runs->is_partly_selected && after.wall_time <= before.wall_time * (1 + MISSING_SHARE_TOLERANCE))
        return NULL;
    return arena_format(arena,
                        "Time in the kernel has no samples, and rose from %s to %s of the CPU time. With it, the cost "
                        "is up by about %.0f%%. To see where, sample the kernel too: record without \":u\", as root or "
                        "after: sudo sysctl kernel.perf_event_paranoid=1",
                        text_share(share_before, 1).text, text_share(share_after, 1).text, 100 * (true_ratio - 1));
}

void diff_judge_runs(struct diff *diff, const struct run_coverage *runs, size_t count, uint32_t expected_status)
{
    struct arena *arena = &diff->arena;
    struct likeness all = likeness_of(diff, runs, count);
    const struct run_coverage *fullest = runs;
    for (const struct run_coverage *run = runs; run < runs + count; run++)
        fullest = run->missing_share < fullest->missing_share ? run : fullest;
    size_t incomplete = 0;
    for (const struct run_coverage *run = runs; run < runs + count; run++) {
        const char *problem = describe_failure(arena, run, all, expected_status);
        problem = problem ? problem : describe_cut(arena, run, all);
        problem = problem ? problem : describe_gap(arena, run, fullest);
        if (problem && incomplete++ < NAMED_RUN_LIMIT)
            diff_diagnose(diff, DIAGNOSTIC_INCOMPLETE_RUN, arena_format(arena, "\"%s\" %s", run->path, problem));
    }
    if (incomplete > NAMED_RUN_LIMIT)
        diff_diagnose(diff, DIAGNOSTIC_INCOMPLETE_RUN,
                      arena_format(arena, "In all, %zu of the %zu runs are incomplete.", incomplete, count));
    const char *slowdown = incomplete ? NULL : describe_hidden_slowdown(arena, runs, count);
    if (slowdown)
        diff_diagnose(diff, DIAGNOSTIC_INCOMPLETE_RUN, slowdown);
    diff->has_verdict = !incomplete && !slowdown;
    if (diff->has_verdict && all.all_are_excerpts && !all.have_equal_work)
        diff_diagnose(diff, DIAGNOSTIC_UNLIKE_RUNS,
                      "The runs cover equal times, not equal work. That compares servers under the same load, but a "
                      "program that is always busy costs the same however slow it gets. Mark its operations to compare "
                      "those.");
}
