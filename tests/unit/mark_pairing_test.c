#include "support.h"

#include "recording/mark_pairing.h"

static enum mark_effect begin(struct mark_pairing *pairing, uint64_t time)
{
    return mark_pairing_add(pairing, &(struct mark_record){.time = time});
}

static enum mark_effect end(struct mark_pairing *pairing, uint64_t time, uint64_t operations)
{
    return mark_pairing_add(pairing, &(struct mark_record){.time = time, .is_end = true, .operations = operations});
}

TEST(nested_marks_make_one_window_with_all_their_operations)
{
    struct mark_pairing pairing = {0};
    assert_int_equal(begin(&pairing, 10), MARK_OPENS_WINDOW);
    assert_int_equal(begin(&pairing, 20), MARK_IS_NESTED);
    assert_int_equal(end(&pairing, 30, 3), MARK_IS_NESTED);
    assert_int_equal(end(&pairing, 40, 4), MARK_CLOSES_WINDOW);
    assert_int_equal(pairing.start, 10);
    assert_int_equal(pairing.operations, 7);
}

TEST(stray_end_changes_nothing_and_each_window_counts_afresh)
{
    struct mark_pairing pairing = {0};
    begin(&pairing, 10);
    end(&pairing, 20, 5);
    assert_int_equal(end(&pairing, 30, 100), MARK_IS_STRAY_END);
    assert_int_equal(begin(&pairing, 40), MARK_OPENS_WINDOW);
    assert_int_equal(end(&pairing, 50, 2), MARK_CLOSES_WINDOW);
    assert_int_equal(pairing.start, 40);
    assert_int_equal(pairing.operations, 2);
}

TEST(operations_stop_at_the_largest_number)
{
    struct mark_pairing pairing = {0};
    begin(&pairing, 1);
    begin(&pairing, 2);
    end(&pairing, 3, UINT64_MAX - 1);
    end(&pairing, 4, 5);
    assert_true(pairing.operations == UINT64_MAX);
}

RUN_TESTS(CASE(nested_marks_make_one_window_with_all_their_operations),
          CASE(stray_end_changes_nothing_and_each_window_counts_afresh), CASE(operations_stop_at_the_largest_number))
