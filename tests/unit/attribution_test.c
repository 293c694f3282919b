#include "support.h"

#include "analyze/diff/diff_verdict.h"
#include "base/clock.h"

enum { AT = 0x7000 };

#define REPORT(name, draft, selection)                                                                                 \
    AUTO_POINTER(report_discard) struct report *name = report_from_draft(draft, selection, NULL)

static uint64_t load(struct draft *draft, const char *name, uint32_t pid, uint64_t time, uint64_t lateness)
{
    return draft_add_code(
        draft, (struct code_record){.name = name, .address = AT, .pid = pid, .time = time, .lateness = lateness},
        BYTES("\x90\xc3"));
}

static void add(struct draft *draft, struct record record)
{
    writer_add(draft->writer, &record);
}

static void mark(struct draft *draft, uint64_t time, bool is_end, uint64_t operations)
{
    add(draft, (struct record){.type = RECORD_MARK,
                               .mark = {.time = time, .name = "w", .is_end = is_end, .operations = operations}});
}

TEST(reused_address_goes_to_the_code_live_at_that_time)
{
    struct draft draft = draft_new(0);
    load(&draft, "second", 1, 200, 0);
    load(&draft, "first", 1, 100, 0);
    const uint64_t times[] = {100, 250, 199, 200, 300, 99};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        draft_add_sample(&draft, 1, AT, times[i]);
    REPORT(report, &draft, NULL);
    assert_int_equal(samples_in(report, "first"), 2);
    assert_int_equal(samples_in(report, "second"), 3);
    assert_int_equal(samples_in(report, "[unknown]"), 1);
    assert_non_null(diagnostic_of(report, "unknown-code"));
    assert_null(diagnostic_of(report, "ambiguous-code"));
}

/* So many samples of one thread are added up by address before they are attributed, unless a window divides them. */
TEST(many_samples_at_one_address_still_go_to_the_code_and_the_window_of_their_time)
{
    for (uint64_t seed = 1, round = 0; round < 20; round++) {
        struct draft draft = draft_new(0);
        uint64_t change = 1000 + random_below(&seed, 1000), first = 0, second = 0;
        uint64_t end = round % 2 ? 1000 + random_below(&seed, 1000) : 5000;
        load(&draft, "first", 1, 100, 0);
        load(&draft, "second", 1, change, 0);
        mark(&draft, 500, false, 0);
        mark(&draft, end, true, 0);
        for (int i = 0; i < 1000; i++) {
            uint64_t time = 1000 + random_below(&seed, 1000);
            draft_add_sample(&draft, 1, AT + random_below(&seed, 2), time);
            *(time < change ? &first : &second) += time < end;
        }
        REPORT(report, &draft, &(struct selection){.window = "w"});
        assert_int_equal(samples_in(report, "first"), first);
        assert_int_equal(samples_in(report, "second"), second);
    }
}

TEST(late_load_claims_samples_within_its_bound_and_guesses_are_counted)
{
    struct draft draft = draft_new(0);
    uint64_t old = load(&draft, "old", 1, SECOND, 0);
    add(&draft, (struct record){.type = RECORD_UNLOAD, .unload = {.code = old, .time = 2 * SECOND}});
    load(&draft, "late", 1, 10 * SECOND, SECOND);
    draft_add_sample(&draft, 1, AT, 2 * SECOND + MILLISECOND);
    draft_add_sample(&draft, 1, AT, 5 * SECOND);
    draft_add_sample(&draft, 1, AT, 9 * SECOND);
    REPORT(report, &draft, NULL);
    assert_int_equal(samples_in(report, "old"), 1);
    assert_int_equal(samples_in(report, "[unknown]"), 1);
    assert_int_equal(samples_in(report, "late"), 1);
    assert_contains(diagnostic_of(report, "ambiguous-code"), "(1 sample)");
}

TEST(child_has_its_parents_code_as_of_the_fork_until_it_execs_or_its_pid_is_reused)
{
    struct draft draft = draft_new(0);
    load(&draft, "inherited", 1, 10, 0);
    add(&draft, (struct record){.type = RECORD_FORK,
                                .fork = {.time = 20, .pid = 2, .tid = 2, .parent_pid = 1, .parent_tid = 1}});
    load(&draft, "parent's later code", 1, 30, 0);
    draft_add_sample(&draft, 2, AT, 40);
    add(&draft, (struct record){.type = RECORD_EXEC, .exec = {.time = 50, .pid = 2}});
    draft_add_sample(&draft, 2, AT, 60);
    load(&draft, "after exec", 2, 70, 0);
    draft_add_sample(&draft, 2, AT, 80);
    add(&draft, (struct record){.type = RECORD_FORK,
                                .fork = {.time = 90, .pid = 2, .tid = 2, .parent_pid = 1, .parent_tid = 1}});
    draft_add_sample(&draft, 2, AT, 100);
    REPORT(report, &draft, NULL);
    const char *const names[] = {"inherited", "[unknown]", "after exec", "parent's later code"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(samples_in(report, names[i]), 1);
}

TEST(sample_in_a_file_that_could_not_be_read_is_named_by_offset_with_the_reason)
{
    struct draft draft = draft_new(0);
    add(&draft, (struct record){.type = RECORD_MODULE,
                                .module = {.id = 2, .path = "/lib/libgone.so", .problem = "it was deleted"}});
    add(&draft, (struct record){.type = RECORD_MAPPING,
                                .mapping = {.time = 1,
                                            .pid = 1,
                                            .address = AT,
                                            .size = 0x2000,
                                            .file_offset = 0x3000,
                                            .module = 2,
                                            .path = "/lib/libgone.so"}});
    draft_add_sample(&draft, 1, AT + 0x1010, 5);
    REPORT(report, &draft, NULL);
    assert_int_equal(samples_in(report, "libgone.so+0x4000"), 1);
    assert_contains(diagnostic_of(report, "no-code-bytes"), "it was deleted");
}

TEST(overlapping_windows_are_united_and_their_operations_add_up)
{
    struct draft draft = draft_new(0);
    load(&draft, "m", 1, 0, 0);
    mark(&draft, 30, true, 5);
    mark(&draft, 10, false, 0);
    mark(&draft, 20, false, 0);
    mark(&draft, 40, true, 7);
    mark(&draft, 80, false, 0);
    mark(&draft, 90, true, 1);
    for (uint64_t time = 0; time < 100; time++)
        draft_add_sample(&draft, 1, AT, time);
    AUTO(buffer_free) struct buffer file = draft_finish(&draft);
    AUTO_POINTER(report_discard)
    struct report *whole = report_from(buffer_bytes(&file), &(struct selection){.window = "w"}, NULL);
    assert_int_equal(samples_in(whole, "m"), 40);
    assert_int_equal(whole->profile->windows.count, 2);
    assert_int_equal(profile_operations(whole->profile), 13);
    AUTO_POINTER(report_discard)
    struct report *cut = report_from(buffer_bytes(&file), &(struct selection){.window = "w", .from = 35}, NULL);
    assert_int_equal(samples_in(cut, "m"), 15);
    assert_int_equal(profile_operations(cut->profile), 0);
}

TEST(shares_are_weighted_by_period_and_hybrid_cores_share_a_column)
{
    struct draft draft = draft_new(0);
    add(&draft, (struct record){.type = RECORD_EVENT, .event = {.id = 1, .name = "cycles", .pmu = "cpu_core"}});
    add(&draft, (struct record){.type = RECORD_EVENT, .event = {.id = 2, .name = "cycles", .pmu = "cpu_atom"}});
    load(&draft, "m", 1, 0, 0);
    writer_add_sample(draft.writer,
                      &(struct sample){.time = 1, .address = AT, .period = 300, .pid = 1, .tid = 1, .event = 1});
    writer_add_sample(draft.writer,
                      &(struct sample){.time = 2, .address = 0, .period = 100, .pid = 1, .tid = 1, .event = 2});
    REPORT(report, &draft, NULL);
    assert_int_equal(report->event_count, 2);
    assert_true(report_share(report, report->methods.items->tally, 1) == 0.75);
    assert_int_equal(report->profile->events.items[1].pmus.items[1].tally.weight, 100);
}

TEST(losses_and_throttling_are_counted)
{
    struct draft draft = draft_new(0);
    draft_add_sample(&draft, 1, AT, 1);
    add(&draft,
        (struct record){.type = RECORD_LOSS, .loss = {.time = 2, .event = 0, .kind = LOSS_SAMPLES, .count = 3}});
    add(&draft,
        (struct record){.type = RECORD_LOSS,
                        .loss = {.time = 3, .event = 0, .kind = LOSS_THROTTLED, .count = 2, .duration = MILLISECOND}});
    REPORT(report, &draft, NULL);
    assert_contains(diagnostic_of(report, "samples-lost"), "3 samples of cpu-clock were lost (75.0%)");
    assert_contains(diagnostic_of(report, "throttled"), "2 times, for at least 1.00 ms");
}

TEST(losses_are_compared_with_the_samples_of_all_threads)
{
    struct draft draft = draft_new(0);
    for (uint32_t tid = 1; tid <= 7; tid++)
        writer_add_sample(draft.writer,
                          &(struct sample){.time = tid, .address = AT, .period = 100, .pid = 1, .tid = tid});
    add(&draft, (struct record){.type = RECORD_LOSS, .loss = {.time = 8, .kind = LOSS_SAMPLES, .count = 3}});
    REPORT(report, &draft, &(struct selection){.thread = "2"});
    assert_int_equal(report->profile->events.items->total.samples, 1);
    assert_contains(diagnostic_of(report, "samples-lost"), "were lost in all threads (30.0%)");
    assert_null(strstr(diagnostic_of(report, "few-samples"), "Most samples were lost"));
}

TEST(throttling_is_compared_with_the_time_of_all_threads)
{
    struct draft draft = draft_new(0);
    for (uint32_t tid = 1; tid <= 9; tid++)
        writer_add_sample(draft.writer,
                          &(struct sample){.time = tid, .address = AT, .period = SECOND, .pid = 1, .tid = tid});
    add(&draft, (struct record){.type = RECORD_LOSS,
                                .loss = {.time = 8, .kind = LOSS_THROTTLED, .count = 1, .duration = SECOND}});
    REPORT(report, &draft, &(struct selection){.thread = "2"});
    assert_int_equal((int)(100 * run_coverage_of(report, "run").missing_share + 0.5), 10);
}

static uint64_t lost_between(uint64_t from, uint64_t to, uint64_t duration)
{
    struct draft draft = draft_new(0);
    draft_add_sample(&draft, 1, AT, 1);
    add(&draft,
        (struct record){.type = RECORD_LOSS,
                        .loss = {.time = 3 * SECOND, .kind = LOSS_SAMPLES, .count = 1000, .duration = duration}});
    REPORT(report, &draft, (&(struct selection){.from = from * MILLISECOND, .to = to * MILLISECOND}));
    return report->profile->events.items->lost;
}

TEST(part_of_a_run_has_its_part_of_the_losses)
{
    assert_int_equal(lost_between(0, 0, SECOND / 2), 1000);
    assert_int_equal(lost_between(2600, 2650, SECOND / 2), 100);
    assert_int_equal(lost_between(2300, 2400, SECOND / 2), 0);
    assert_int_equal(lost_between(3100, 0, SECOND / 2), 0);
    assert_int_equal(lost_between(1000, 1500, 2 * SECOND), 250);
    assert_int_equal(lost_between(2300, 2400, 0), 100);
}

TEST(many_small_losses_add_up_in_a_part_of_the_run)
{
    struct draft draft = draft_new(0);
    draft_add_sample(&draft, 1, AT, 1);
    for (int i = 0; i < 100; i++)
        add(&draft,
            (struct record){.type = RECORD_LOSS, .loss = {.time = 3 * SECOND, .kind = LOSS_SAMPLES, .count = 1}});
    REPORT(report, &draft, &(struct selection){.from = 2700 * MILLISECOND});
    assert_int_equal(report->profile->events.items->lost, 30);
}

TEST(compiling_is_a_warning_only_if_it_changes_the_measurement)
{
    for (uint64_t loaded = 5; loaded < 30; loaded += 20) {
        struct draft draft = draft_new(0);
        load(&draft, "m", 1, loaded, 0);
        mark(&draft, 10, false, 0);
        mark(&draft, 1000, true, 0);
        add(&draft, (struct record){.type = RECORD_ACTIVITY,
                                    .activity = {.kind = ACTIVITY_COMPILATION, .pid = 1, .end = 25, .duration = 1}});
        draft_add_sample(&draft, 1, AT, 500);
        REPORT(report, &draft, &(struct selection){.window = "w"});
        assert_int_equal(report->profile->activities[ACTIVITY_COMPILATION].count, 1);
        assert_int_equal(diagnostic_of(report, "still-compiling") != NULL, loaded > 10);
    }
}

RUN_TESTS(CASE(compiling_is_a_warning_only_if_it_changes_the_measurement),
          CASE(reused_address_goes_to_the_code_live_at_that_time),
          CASE(many_samples_at_one_address_still_go_to_the_code_and_the_window_of_their_time),
          CASE(late_load_claims_samples_within_its_bound_and_guesses_are_counted),
          CASE(child_has_its_parents_code_as_of_the_fork_until_it_execs_or_its_pid_is_reused),
          CASE(sample_in_a_file_that_could_not_be_read_is_named_by_offset_with_the_reason),
          CASE(overlapping_windows_are_united_and_their_operations_add_up),
          CASE(shares_are_weighted_by_period_and_hybrid_cores_share_a_column), CASE(losses_and_throttling_are_counted),
          CASE(losses_are_compared_with_the_samples_of_all_threads),
          CASE(throttling_is_compared_with_the_time_of_all_threads), CASE(part_of_a_run_has_its_part_of_the_losses),
          CASE(many_small_losses_add_up_in_a_part_of_the_run))
