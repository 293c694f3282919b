#include "support.h"

#include "base/clock.h"
#include "unwind/outer_frames.h"

enum { INNER = 0x1000 };

/* The copy held one caller, and `outer` was read `delay` after the sample. Returns how many callers are kept. */
static size_t judge(struct outer_frames *frames, uint64_t time, uint64_t delay, uint64_t outer)
{
    AUTO(unwound_stack_free) struct unwound_stack stack = {.certain_count = 1, .end = STACK_END_WHOLE};
    vector_push(&stack.callers, {.address = INNER, .stack_pointer = 0x100});
    vector_push(&stack.callers, {.address = outer, .stack_pointer = 0x200});
    outer_frames_judge(frames, time * MILLISECOND, time * MILLISECOND + delay, &stack);
    assert_int_equal(stack.end, stack.callers.count == 2 ? STACK_END_WHOLE : STACK_END_CHANGED);
    return stack.callers.count;
}

TEST(late_reading_counts_only_if_the_one_before_the_sample_agrees)
{
    AUTO(outer_frames_free) struct outer_frames frames = {0};
    assert_int_equal(judge(&frames, 100, 50 * MILLISECOND, 1), 1);
    assert_int_equal(judge(&frames, 200, 50 * MILLISECOND, 1), 2);
    assert_int_equal(judge(&frames, 300, 50 * MILLISECOND, 2), 1);
}

TEST(prompt_reading_counts_until_the_frames_prove_restless)
{
    AUTO(outer_frames_free) struct outer_frames frames = {0};
    for (uint64_t time = 1; time < 100; time++)
        judge(&frames, time, MICROSECOND, 1);
    assert_false(outer_frames_need_haste(&frames));
    assert_int_equal(judge(&frames, 100, MICROSECOND, 2), 2);
    assert_true(outer_frames_need_haste(&frames));
    for (uint64_t time = 101; time < 120; time++)
        judge(&frames, time, MICROSECOND, time);
    assert_int_equal(judge(&frames, 120, MICROSECOND, 119), 1);
}

TEST(rare_short_path_ends_the_trust_in_later_readings)
{
    AUTO(outer_frames_free) struct outer_frames frames = {0};
    for (uint64_t time = 1; time < 300; time++) {
        size_t kept = judge(&frames, time, MICROSECOND, time == 30 ? 2 : 1);
        if (time > 1)
            assert_int_equal(kept, time <= 30 ? 2 : 1);
    }
}

RUN_TESTS(CASE(rare_short_path_ends_the_trust_in_later_readings),
          CASE(late_reading_counts_only_if_the_one_before_the_sample_agrees),
          CASE(prompt_reading_counts_until_the_frames_prove_restless))
