#include "support.h"

#include "analyze/summaries/statistics.h"
#include "profile/model/generated_names.h"

#include <math.h>

static double random_normal(uint64_t *seed)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)random_below(seed, 1 << 20) / (1 << 20);
    return sum;
}

static struct estimate estimate_runs(uint64_t *seed, double mean, double spread, int count)
{
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        double cost = mean + spread * random_normal(seed);
        sum += cost;
        squares += cost * cost;
    }
    return (struct estimate){
        .mean = sum / count, .variance = (squares - sum * sum / count) / (count - 1) / count, .freedom = count - 1};
}

TEST(t_agrees_with_the_printed_tables)
{
    const double rows[][3] = {{0.05, 1, 12.706},  {0.05, 4, 2.776},    {0.05, 30, 2.042},    {0.01, 2, 9.925},
                              {0.001, 10, 4.587}, {0.05, 1000, 1.962}, {0.05, 90000, 1.960}, {0.01, INFINITY, 2.576}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_true(fabs(student_t(rows[i][0], rows[i][1]) - rows[i][2]) < 0.001);
}

TEST(intervals_miss_the_true_ratio_as_often_as_they_say)
{
    uint64_t seed = 1;
    int misses = 0;
    for (int i = 0; i < 2000; i++) {
        struct ratio_interval interval =
            ratio_interval(estimate_runs(&seed, 100, 5, 5), estimate_runs(&seed, 110, 9, 6), 0.05);
        misses += interval.low > 1.1 || interval.high < 1.1;
        assert_int_equal(interval.excludes_one, interval.low > 1 || interval.high < 1);
    }
    assert_in_range(misses, 65, 135);
}

TEST(a_divisor_that_may_be_zero_leaves_the_interval_open)
{
    struct ratio_interval interval =
        ratio_interval((struct estimate){.mean = 1, .variance = 1, .freedom = INFINITY},
                       (struct estimate){.mean = 100, .variance = 100, .freedom = INFINITY}, 0.01);
    assert_true(isinf(interval.high) && interval.low > 1 && interval.excludes_one);
}

TEST(names_lose_only_what_was_made_up)
{
    const char *const rows[][3] = {
        {"a.B$$Lambda$14/0x00007f01c0001000::run", "a.B$$Lambda::run", "a.B$$Lambda::run"},
        {"a.B$$Lambda/0x000001::run", "a.B$$Lambda::run", "a.B$$Lambda::run"},
        {"a.B$$Lambda$1/8342::run", "a.B$$Lambda::run", "a.B$$Lambda::run"},
        {"java.lang.invoke.LambdaForm$MH/0x0008::invoke", "java.lang.invoke.LambdaForm$MH::invoke",
         "java.lang.invoke.LambdaForm$MH::invoke"},
        {"a.B::lambda$main$12", "a.B::lambda$main$12", "a.B::lambda$main$*"},
        {"sha256.constprop.0", "sha256.constprop.0", "sha256"},
        {"libc.so.6+0x1234", "libc.so.6+0x1234", "libc.so.6+0x1234"},
    };
    AUTO(arena_free) struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_string_equal(name_across_runs(&arena, rows[i][0]), rows[i][1]);
        assert_string_equal(name_across_builds(&arena, rows[i][0]), rows[i][2]);
    }
}

RUN_TESTS(CASE(t_agrees_with_the_printed_tables), CASE(intervals_miss_the_true_ratio_as_often_as_they_say),
          CASE(a_divisor_that_may_be_zero_leaves_the_interval_open), CASE(names_lose_only_what_was_made_up))
