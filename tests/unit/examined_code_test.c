/* Which code is worth examining: the bars for hot code, and the budget for cold code. */
#include "support.h"

#include "analyze/cache/code_standing.h"
#include "analyze/report/lukewarm_code.h"

enum { TOTAL_WEIGHT = 1000000, PERCENT = TOTAL_WEIGHT / 100 };

static struct profile_event event = {.total.weight = TOTAL_WEIGHT};

static void assert_standing(const char *library, struct tally tally, bool is_examined, bool is_hot)
{
    struct profile profile = {.events = {.items = &event, .count = 1}};
    struct sampled_address address = {.tally = tally};
    struct code code = {.kind = KIND_NATIVE, .origin = library, .sampled_addresses = {.items = &address, .count = 1}};
    assert_int_equal(is_always_examined(&profile, &code), is_examined);
    assert_int_equal(is_hot_code(&profile, &code), is_hot);
}

TEST(runtimes_own_function_needs_more_samples_than_any_other)
{
    assert_standing("libmine.so", (struct tally){.samples = 14, .weight = 990}, false, false);
    assert_standing("libmine.so", (struct tally){.samples = 15, .weight = 990}, true, false);
    assert_standing("libmine.so", (struct tally){.samples = 14, .weight = 1010}, true, false);
    assert_standing("libmine.so", (struct tally){.samples = 14, .weight = 3010}, true, true);
    assert_standing("libjvm.so", (struct tally){.samples = 44, .weight = 2990}, false, false);
    assert_standing("libjvm.so", (struct tally){.samples = 45, .weight = 990}, true, false);
    assert_standing("libjvm.so", (struct tally){.samples = 14, .weight = 3010}, true, false);
    assert_standing("libjvm.so", (struct tally){.samples = 14, .weight = 19900}, true, false);
    assert_standing("libjvm.so", (struct tally){.samples = 14, .weight = 20100}, true, true);
}

static bool is_runtimes_code_examined(uint64_t weight, double threshold)
{
    struct profile profile = {.events = {.items = &event, .count = 1}};
    struct sampled_address address = {.tally = {.samples = 1, .weight = weight}};
    struct code code = {
        .kind = KIND_NATIVE, .origin = "libjvm.so", .sampled_addresses = {.items = &address, .count = 1}};
    return is_examined_for_threshold(&profile, &code, threshold);
}

TEST(threshold_has_all_code_examined_that_it_can_list)
{
    assert_true(is_runtimes_code_examined(2600, 0.25));
    assert_false(is_runtimes_code_examined(2400, 0.25));
    assert_true(is_runtimes_code_examined(510, 0.1));
    assert_false(is_runtimes_code_examined(490, 0.1));
    assert_true(is_runtimes_code_examined(3100, 10));
}

/* Returns how many of these methods of 1 KiB are chosen. The last is smaller by a byte, and so goes first. */
static size_t chosen_among(size_t count, uint64_t weight_of_each)
{
    struct profile profile = {.events = {.items = &event, .count = 1}};
    struct sampled_address address = {.tally = {.samples = 1, .weight = weight_of_each}};
    AUTO_FREE struct code *codes = memory_zeroed(count, sizeof *codes);
    for (size_t i = 0; i < count; i++) {
        codes[i] = (struct code){.producer = PRODUCER_C2,
                                 .number = i,
                                 .bytes.size = i + 1 < count ? 1024 : 1023,
                                 .sampled_addresses = {.items = &address, .count = 1}};
        vector_push(&profile.codes, &codes[i]);
    }
    AUTO_FREE bool *is_chosen = lukewarm_code_find(&profile, SMALLEST_EXAMINED_SHARE);
    vector_free(&profile.codes);
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++)
        chosen += is_chosen[i];
    assert_int_equal(is_chosen[count - 1], chosen > 0);
    return chosen;
}

TEST(cold_code_is_examined_within_a_budget_that_grows_with_what_it_explains)
{
    assert_int_equal(chosen_among(1000, PERCENT / 21), 64);
    assert_int_equal(chosen_among(300, PERCENT / 19), 300);
    assert_int_equal(chosen_among(1000, PERCENT / 19), 512);
}

TEST(budget_is_spent_neither_on_hot_code_nor_on_too_little_cold_code)
{
    assert_int_equal(chosen_among(100, PERCENT / 9), 0);
    assert_int_equal(chosen_among(39, PERCENT / 20), 0);
    assert_int_equal(chosen_among(41, PERCENT / 20), 41);
}

RUN_TESTS(CASE(runtimes_own_function_needs_more_samples_than_any_other),
          CASE(threshold_has_all_code_examined_that_it_can_list),
          CASE(cold_code_is_examined_within_a_budget_that_grows_with_what_it_explains),
          CASE(budget_is_spent_neither_on_hot_code_nor_on_too_little_cold_code))
