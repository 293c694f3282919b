#include "support.h"

#include "base/clock.h"
#include "collect/ahead/walk_budget.h"
#include "lookahead/observe/predictor.h"
#include "lookahead/progress.h"

enum { OUTCOMES = 20000, STACK_POINTER = 7, TOP = 0x7000, COUNTER_REGISTER = 3 };

static double share_missed(const uint8_t *outcomes)
{
    AUTO_FREE struct predictor *predictor = memory_zeroed(1, sizeof *predictor);
    struct site site = {.address = 0x1234};
    double verdicts[VERDICT_MISS + 1] = {0};
    for (size_t i = 0; i < OUTCOMES; i++)
        verdicts[predictor_judge(predictor, &site, outcomes[i])]++;
    return verdicts[VERDICT_MISS] / (verdicts[VERDICT_MISS] + verdicts[VERDICT_HIT]);
}

TEST(a_random_branch_is_missed_about_as_often_as_it_takes_its_rarer_side)
{
    uint8_t outcomes[OUTCOMES];
    for (uint64_t percent = 5, seed = 1; percent < 100; percent += 15) {
        for (size_t i = 0; i < OUTCOMES; i++)
            outcomes[i] = random_below(&seed, 100) < percent;
        double rarer = (double)MIN(percent, 100 - percent) / 100, missed = share_missed(outcomes);
        assert_true(missed > rarer - 0.02 && missed < 1.25 * rarer);
    }
}

TEST(any_short_pattern_is_learnt)
{
    uint8_t outcomes[OUTCOMES];
    for (uint64_t period = 2, seed = 1; period < 200; period += 1 + period / 4) {
        for (size_t i = 0; i < OUTCOMES; i++)
            outcomes[i] = i < period ? (uint8_t)random_below(&seed, 2) : outcomes[i - period];
        assert_true(share_missed(outcomes) < 0.03);
    }
}

TEST(observations_come_back_as_they_were_and_a_part_of_a_table_gives_none)
{
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        AUTO(observations_free) struct observations given = {0}, decoded = {0};
        AUTO(buffer_free) struct buffer encoded = {0};
        for (uint64_t count = 1 + random_below(&seed, 9); count--;) {
            vector_push(&given.runs, {.address = random_below(&seed, 0), .count = random_below(&seed, 0)});
            vector_push(&given.accesses,
                        {.address = random_below(&seed, 0), .stride = (int64_t)random_below(&seed, 0)});
        }
        observations_encode(&encoded, &given);
        assert_true(observations_decode(buffer_bytes(&encoded), &decoded));
        assert_int_equal(decoded.accesses.count, given.accesses.count);
        assert_memory_equal(decoded.runs.items, given.runs.items, given.runs.count * sizeof *given.runs.items);
        assert_memory_equal(decoded.accesses.items, given.accesses.items,
                            given.accesses.count * sizeof *given.accesses.items);
        encoded.size--;
        assert_false(observations_decode(buffer_bytes(&encoded), &decoded));
        assert_int_equal(decoded.runs.count, 0);
    }
    AUTO(observations_free) struct observations decoded = {0};
    assert_true(observations_decode(BYTES("\0\1\1\2"), &decoded));
    assert_false(observations_decode(BYTES("\0\1\1\2\0\1\1\2"), &decoded));
    assert_false(observations_decode(BYTES("\0\0\1\7\1\0"), &decoded));
}

/* Samples a counter about once a millisecond. It makes `speed` steps in a microsecond, and restarts at `limit`. */
static bool follow_counter(uint64_t speed, uint64_t limit, uint64_t *seed, struct progress_record *record)
{
    struct progress progress = {0};
    AUTO(observations_free) struct observations rows = {0};
    struct counter counter = {.row = {.address = 0x1234, .steps = 100, .instructions = 1000},
                              .place = TOP,
                              .step = 1,
                              .slot = SLOT_REGISTERS + COUNTER_REGISTER,
                              .size = sizeof(uint64_t)};
    progress_add_walk(&progress, &counter, 1, 1000, SECOND, &rows);
    for (uint64_t i = 0; i <= 300; i++) {
        uint64_t microseconds = 1000 * i + (i % 300 ? random_below(seed, 40) : 0);
        struct snapshot snapshot = {.sample.time = SECOND + 1000 * microseconds};
        registers_set(&snapshot.registers, STACK_POINTER, TOP);
        registers_set(&snapshot.registers, COUNTER_REGISTER, microseconds * speed % limit);
        progress_add_sample(&progress, &snapshot, STACK_POINTER);
    }
    return progress_take_record(&progress, true, record);
}

TEST(an_outer_loop_gives_its_steps_and_an_inner_one_at_most_creeps)
{
    struct progress_record record;
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        uint64_t speed = 1 + random_below(&seed, 100);
        assert_true(follow_counter(speed, UINT64_MAX, &seed, &record));
        assert_int_equal(record.steps, 300000 * speed);
        assert_int_equal(record.counted, 300 * MILLISECOND);
        if (follow_counter(speed, speed * (10 + random_below(&seed, 6000)), &seed, &record))
            assert_true(25 * 1000 * record.steps < speed * record.counted);
    }
}

/* Offers this many snapshots at one address, a sampler's period apart, and returns how many were walked from. */
static unsigned offer(struct walk_budget *budget, struct sample *start, uint64_t heat, unsigned count)
{
    const uint64_t period = 29 * MILLISECOND, price = 3 * MILLISECOND;
    unsigned walks = 0;
    for (unsigned i = 0; i < count; i++, start->time += period) {
        walk_budget_earn(budget, period, period);
        struct walk_plan plan = walk_budget_plan(
            budget, (struct walk_occasion){
                        .start = start, .recording_size = start->time / 1000, .heat = heat, .may_walk = true});
        walks += plan.instructions > 0;
        walk_budget_spend(budget, plan.account, plan.instructions ? price : 0, 0);
    }
    return walks;
}

TEST(hot_code_is_walked_at_once_after_cold_code_has_overdrawn_the_budget_and_the_debt_is_repaid)
{
    struct walk_budget budget = {0};
    struct sample start = {.time = SECOND, .tid = 1, .address = 0x10000};
    walk_budget_spend(&budget, FOR_SHORT_WALKS, 20 * MILLISECOND, 0);
    assert_int_equal(offer(&budget, &start, 0, 10), 0);
    start.address = 0x20000;
    assert_int_equal(offer(&budget, &start, 400, 4), 4);
    /* A minute earns 420 ms, which is 140 walks. */
    assert_in_range(offer(&budget, &start, 400, 2070), 110, 140);
    map_free(&budget.places);
}

RUN_TESTS(CASE(hot_code_is_walked_at_once_after_cold_code_has_overdrawn_the_budget_and_the_debt_is_repaid),
          CASE(a_random_branch_is_missed_about_as_often_as_it_takes_its_rarer_side), CASE(any_short_pattern_is_learnt),
          CASE(observations_come_back_as_they_were_and_a_part_of_a_table_gives_none),
          CASE(an_outer_loop_gives_its_steps_and_an_inner_one_at_most_creeps))
