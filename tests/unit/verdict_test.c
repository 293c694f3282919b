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
    open.marks.has_unended_window = true;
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

RUN_TESTS(CASE(failed_run_gives_no_verdict_even_per_operation),
          CASE(status_that_all_runs_share_counts_only_if_it_is_expected),
          CASE(excerpts_are_comparable_if_their_times_or_their_work_are_equal),
          CASE(run_that_does_not_say_how_it_ended_is_judged_by_its_windows),
          CASE(missing_samples_count_unless_all_runs_lack_the_same_share_or_amount))
