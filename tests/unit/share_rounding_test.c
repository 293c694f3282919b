#include "support.h"

#include "view/export/share_rounding.h"

#include <math.h>

enum { COUNT = 2000 };

TEST(items_groups_and_running_sums_are_within_one_of_their_shares)
{
    uint64_t seed = 1;
    for (size_t groups = 1; groups <= COUNT; groups *= 3) {
        struct weighted_item items[COUNT];
        double total = 0, running_error = 0, group_errors[COUNT] = {0};
        for (size_t i = 0; i < COUNT; i++) {
            items[i] = (struct weighted_item){.weight = (double)random_below(&seed, i % 2 ? 200 : 5),
                                              .group = (uint32_t)random_below(&seed, groups)};
            total += items[i].weight;
        }
        AUTO_FREE uint64_t *counts = shares_round(items, COUNT, groups, COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            double error = (double)counts[i] - items[i].weight / total * (double)COUNT;
            running_error += error;
            group_errors[items[i].group] += error;
            assert_true(fabs(error) < 1 && fabs(running_error) < 1);
        }
        assert_true(fabs(running_error) < 0.001);
        for (size_t group = 0; group < groups; group++)
            assert_true(fabs(group_errors[group]) < 1);
    }
}

TEST(pattern_that_is_neither_a_group_nor_a_run_gets_about_its_share)
{
    struct weighted_item items[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        items[i] = (struct weighted_item){.weight = i % 2 ? 4 : 196, .own_count = 1, .group = i / 2};
    AUTO_FREE uint64_t *counts = shares_round(items, COUNT, COUNT, COUNT);
    uint64_t light = 0;
    for (size_t i = 1; i < COUNT; i += 2)
        light += counts[i];
    assert_in_range(light, 20, 60);
}

RUN_TESTS(CASE(items_groups_and_running_sums_are_within_one_of_their_shares),
          CASE(pattern_that_is_neither_a_group_nor_a_run_gets_about_its_share))
