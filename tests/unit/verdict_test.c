#include "support.h"

#include "analyze/diff/diff_verdict.h"
#include "base/clock.h"

static struct run_coverage run(enum ending_kind kind, uint64_t seconds)
{
    return (struct run_coverage){.path = "run",
                                 .ending = {.kind = kind, .duration = kind == ENDING_DURATION ? seconds * SECOND : 0},
                                 .duration = seconds * SECOND,
                                 .cost = (double)seconds};
}

static struct run_coverage exited(uint64_t status)
{
    struct run_coverage result = run(ENDING_EXIT, 2);
    result.ending.status = status;
    return result;
}

static struct run_coverage lacking(double share, double cost)
{
    struct run_coverage result = exited(0);
    result.missing_share = share;
    result.cost = cost;
    return result;
}

/* `objection` is a part of the reason why there is no verdict, or NULL if there must be one. */
static void check(struct diff diff, struct run_coverage a, struct run_coverage b, uint32_t status,
                  const char *objection)
{
    for (int order = 0; order < 2; order++) {
        AUTO(diff_free) struct diff judged = diff;
        diff_judge_runs(&judged, (struct run_coverage[]){order ? a : b, order ? b : a}, 2, status);
        assert_int_equal(judged.has_verdict, !objection);
        if (objection)
            assert_contains(diff_objection(&judged), objection);
    }
}

#define WHOLE_RUNS ((struct diff){0})
#define PER_OPERATION ((struct diff){.window = "work", .is_per_operation = true})

TEST(failed_run_gives_no_verdict_even_per_operation)
{
    struct run_coverage interrupted = exited(0);
    interrupted.ending.was_interrupted = true;
    check(PER_OPERATION, exited(0), exited(1), 0, "status 1");
    check(PER_OPERATION, exited(0), run(ENDING_SIGNAL, 2), 0, "signal");
    check(PER_OPERATION, exited(0), interrupted, 0, "interrupted");
}

TEST(status_that_all_runs_share_counts_only_if_it_is_expected)
{
    check(WHOLE_RUNS, exited(1), exited(1), 0, "--expect-status 1");
    check(WHOLE_RUNS, exited(1), exited(1), 1, NULL);
    check(WHOLE_RUNS, exited(1), exited(0), 1, "status 0, not 1");
}

TEST(excerpts_are_comparable_if_their_times_or_their_work_are_equal)
{
    check(WHOLE_RUNS, run(ENDING_DURATION, 2), run(ENDING_DURATION, 2), 0, NULL);
    check(WHOLE_RUNS, run(ENDING_DETACH, 2), run(ENDING_DURATION, 2), 0, NULL);
    check(PER_OPERATION, exited(0), run(ENDING_DURATION, 1), 0, NULL);
    check((struct diff){.is_limited_in_time = true}, exited(0), run(ENDING_DURATION, 2), 0, NULL);
    check(WHOLE_RUNS, exited(0), run(ENDING_DURATION, 2), 0, "cut short");
    check(WHOLE_RUNS, run(ENDING_DURATION, 1), run(ENDING_DURATION, 2), 0, "differ in length");
    check(WHOLE_RUNS, run(ENDING_PROCESS_GONE, 1), run(ENDING_DETACH, 2), 0, "attach");
}

TEST(run_that_does_not_say_how_it_ended_is_judged_by_its_windows)
{
    struct run_coverage open = run(ENDING_UNKNOWN, 1);
    open.marks = (struct mark_clues){.unended_windows = 1, .has_marks = true};
    check(WHOLE_RUNS, run(ENDING_UNKNOWN, 1), exited(0), 0, NULL);
    check(WHOLE_RUNS, open, open, 0, NULL);
    check(WHOLE_RUNS, open, exited(0), 0, "never ended");
}

TEST(missing_samples_count_unless_all_runs_lack_the_same_share_or_amount)
{
    check(WHOLE_RUNS, lacking(0, 4), lacking(0.75, 1), 0, "no samples for 75.0%");
    check(WHOLE_RUNS, lacking(0.5, 1), lacking(0.5, 3), 0, NULL);
    check(WHOLE_RUNS, lacking(0.5, 1), lacking(0.25, 3), 0, NULL);
}

TEST(window_that_is_left_open_counts_if_another_run_ends_it)
{
    struct run_coverage open = exited(0), closed = exited(0);
    open.marks = (struct mark_clues){.unended_windows = 1, .has_marks = true};
    closed.marks.has_marks = true;
    check(WHOLE_RUNS, open, closed, 0, "never ended");
    check(WHOLE_RUNS, open, open, 0, NULL);
    check(WHOLE_RUNS, open, exited(0), 0, NULL);
}

TEST(unequal_delays_give_no_verdict_unless_the_windows_are_whole)
{
    struct run_coverage delayed = exited(0), stopped = run(ENDING_DURATION, 2);
    delayed.start = stopped.start = SECOND;
    check(WHOLE_RUNS, exited(0), delayed, 0, "--delay");
    check(WHOLE_RUNS, run(ENDING_DURATION, 2), stopped, 0, "--delay");
    check(WHOLE_RUNS, delayed, delayed, 0, NULL);
    check(PER_OPERATION, exited(0), delayed, 0, NULL);
}

TEST(work_that_outlives_the_command_counts_unless_all_runs_have_it)
{
    struct run_coverage outlived = exited(0);
    outlived.ending.left_work_running = true;
    check(WHOLE_RUNS, exited(0), outlived, 0, "went on working");
    check(WHOLE_RUNS, outlived, outlived, 0, NULL);
    check(PER_OPERATION, exited(0), outlived, 0, NULL);
}

/* The times are seconds. The selected time is the last of the run, and a setuid program runs only before it. */
struct run_times {
    double user, kernel, setuid;
    double selected, selected_user;
};

static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)(seconds * SECOND);
}

static struct run_coverage coverage_of(struct profile_event event, struct run_times times, int side)
{
    uint64_t total = nanoseconds(times.user + times.kernel + times.setuid);
    event.unfiltered.weight = nanoseconds(times.user);
    event.total.weight = nanoseconds(times.selected > 0 ? times.selected_user : times.user);
    struct profile profile = {
        .selection.window = times.selected > 0 ? "work" : NULL,
        .endings = {.items = &(struct run_ending){.kind = ENDING_EXIT}, .count = 1},
        .events = {.items = &event, .count = 1},
        .cpu_time = {.total = total, .user = total - nanoseconds(times.kernel), .kernel = nanoseconds(times.kernel)},
        .unreached[UNREACHED_PRIVILEGED].all.time = nanoseconds(times.setuid),
        .duration = total,
        .selected_duration = times.selected > 0 ? nanoseconds(times.selected) : total};
    struct run_coverage coverage = run_coverage_of(&(struct report){.profile = &profile}, "run");
    coverage.side = side;
    coverage.cost = (double)event.total.weight;
    coverage.wall_time = (double)coverage.duration;
    return coverage;
}

static void check_times(struct profile_event event, struct run_times before, struct run_times after,
                        const char *objection)
{
    check(WHOLE_RUNS, coverage_of(event, before, BEFORE), coverage_of(event, after, AFTER), 0, objection);
}

#define TIMES(...) ((struct run_times){__VA_ARGS__})

TEST(work_in_a_setuid_program_counts_for_any_event_but_not_outside_the_window)
{
    const struct profile_event events[] = {
        {.name = "cpu-clock", .flags = EVENT_IS_TIME}, {.name = "cycles"}, {.name = "page-faults"}};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        check_times(events[i], TIMES(.user = 4), TIMES(.user = 1, .setuid = 3), "no samples for 75.0%");
        check_times(events[i], TIMES(.user = 0.1), TIMES(.user = 0.01, .setuid = 0.09), "no samples for 90.0%");
        check_times(events[i], TIMES(.user = 0.1, .setuid = 0.049), TIMES(.user = 0.1, .setuid = 0.051), NULL);
        check_times(events[i], TIMES(.user = 4), TIMES(.user = 4, .setuid = 3, .selected = 4, .selected_user = 4),
                    NULL);
    }
}

TEST(kernel_without_samples_counts_only_if_it_hides_a_slowdown)
{
    const struct profile_event events[] = {{.name = "cpu-clock:u", .flags = EVENT_IS_TIME | EVENT_NO_KERNEL},
                                           {.name = "cycles:u", .flags = EVENT_NO_KERNEL}};
    struct run_times window = {.user = 1, .selected = 1, .selected_user = 1};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        check_times(events[i], TIMES(.user = 1), TIMES(.user = 1, .kernel = 2), "up by about 200%");
        check_times(events[i], TIMES(.user = 1, .kernel = 2), TIMES(.user = 1), NULL);
        check_times(events[i], TIMES(.user = 4), TIMES(.user = 1, .kernel = 2), NULL);
        check_times(events[i], TIMES(.user = 1, .kernel = 1), TIMES(.user = 2, .kernel = 2), NULL);
        check_times(events[i], window, TIMES(.user = 1, .kernel = 2, .selected = 1, .selected_user = 1), NULL);
        check_times(events[i], window, TIMES(.user = 1, .kernel = 2, .selected = 3, .selected_user = 1),
                    "sample the kernel");
    }
    check_times((struct profile_event){.name = "cache-misses:u", .flags = EVENT_NO_KERNEL}, TIMES(.user = 1),
                TIMES(.user = 1, .kernel = 2), NULL);
}

RUN_TESTS(CASE(window_that_is_left_open_counts_if_another_run_ends_it),
          CASE(unequal_delays_give_no_verdict_unless_the_windows_are_whole),
          CASE(work_that_outlives_the_command_counts_unless_all_runs_have_it),
          CASE(work_in_a_setuid_program_counts_for_any_event_but_not_outside_the_window),
          CASE(kernel_without_samples_counts_only_if_it_hides_a_slowdown),
          CASE(failed_run_gives_no_verdict_even_per_operation),
          CASE(status_that_all_runs_share_counts_only_if_it_is_expected),
          CASE(excerpts_are_comparable_if_their_times_or_their_work_are_equal),
          CASE(run_that_does_not_say_how_it_ended_is_judged_by_its_windows),
          CASE(missing_samples_count_unless_all_runs_lack_the_same_share_or_amount))
