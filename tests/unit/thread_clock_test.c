#include "support.h"

#include "base/clock.h"
#include "collect/waits/thread_clock.h"

static void sum_slices(const struct thread_clock *clock, uint64_t *times)
{
    AUTO(buffer_free) struct buffer encoded = {0};
    time_slices_encode(&encoded, clock->slices.items, clock->slices.count);
    struct cursor cursor = cursor_over(buffer_bytes(&encoded));
    for (struct time_slice slice = {0}; time_slices_next(&cursor, &slice);) {
        times[THREAD_RUNNING] += slice.running;
        times[THREAD_RUNNABLE] += slice.runnable;
        times[THREAD_BLOCKED] += time_slice_blocked(&slice);
    }
    assert_false(cursor.failed);
}

TEST(random_switches_keep_their_sums_and_no_mixed_slice_spans_a_cut)
{
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        AUTO(thread_clock_free) struct thread_clock clock = {.since = 1};
        AUTO(vector_free) cut_list cuts = {0};
        uint64_t truth[THREAD_BLOCKED + 1] = {0}, found[THREAD_BLOCKED + 1] = {0};
        vector_push(&cuts, random_below(&seed, 100 * MILLISECOND));
        for (int i = 0; i < 100; i++) {
            uint64_t length = random_below(&seed, i % 10 ? MILLISECOND : 30 * MILLISECOND);
            clock.state = THREAD_RUNNING + (unsigned)random_below(&seed, 3);
            truth[clock.state] += length;
            thread_clock_advance(&clock, clock.since + length, &cuts);
        }
        sum_slices(&clock, found);
        assert_memory_equal(found, truth, sizeof truth);
        vector_each (slice, &clock.slices)
            if (slice->start < cuts.items[0] && cuts.items[0] < slice->end)
                assert_int_equal(!!slice->running + !!slice->runnable + !!time_slice_blocked(slice), 1);
    }
}

TEST(wait_for_a_cpu_after_waking_is_not_blocked_time)
{
    AUTO(thread_clock_free) struct thread_clock clock = {.state = THREAD_BLOCKED, .since = 1000};
    uint64_t found[THREAD_BLOCKED + 1] = {0};
    thread_clock_restart(&clock, (struct scheduler_totals){.running = 5, .runnable = 7});
    thread_clock_advance(&clock, 2000, &(cut_list){0});
    thread_clock_correct(&clock, (struct scheduler_totals){.running = 5, .runnable = 307});
    sum_slices(&clock, found);
    assert_int_equal(found[THREAD_RUNNABLE], 300);
    assert_int_equal(found[THREAD_BLOCKED], 700);
}

TEST(totals_that_are_ahead_of_the_switches_correct_the_waits_that_come_later)
{
    AUTO(thread_clock_free) struct thread_clock clock = {.since = 1000, .state = THREAD_BLOCKED};
    uint64_t found[THREAD_BLOCKED + 1] = {0};
    thread_clock_restart(&clock, (struct scheduler_totals){0});
    for (uint64_t now = 1100; now <= 2100; now += 1000) {
        thread_clock_advance(&clock, now, &(cut_list){0});
        thread_clock_correct(&clock, (struct scheduler_totals){.runnable = 700});
    }
    sum_slices(&clock, found);
    assert_int_equal(found[THREAD_RUNNABLE], 700);
    assert_int_equal(found[THREAD_BLOCKED], 400);
}

TEST(totals_alone_divide_unknown_time_and_never_overfill_it)
{
    AUTO(thread_clock_free) struct thread_clock clock = {.since = 1000};
    uint64_t found[THREAD_BLOCKED + 1] = {0};
    thread_clock_restart(&clock, (struct scheduler_totals){0});
    thread_clock_advance(&clock, 2000, &(cut_list){0});
    thread_clock_correct(&clock, (struct scheduler_totals){.running = 600, .runnable = 900});
    sum_slices(&clock, found);
    assert_int_equal(found[THREAD_RUNNING], 600);
    assert_int_equal(found[THREAD_RUNNABLE], 400);
    assert_int_equal(found[THREAD_BLOCKED], 0);
}

RUN_TESTS(CASE(random_switches_keep_their_sums_and_no_mixed_slice_spans_a_cut),
          CASE(wait_for_a_cpu_after_waking_is_not_blocked_time),
          CASE(totals_that_are_ahead_of_the_switches_correct_the_waits_that_come_later),
          CASE(totals_alone_divide_unknown_time_and_never_overfill_it))
