/* How walks are scaled to all of a thread's work, which a loop's time a turn rests on. */
#include "support.h"

#include "base/clock.h"
#include "profile/select/work_estimate.h"

#include <math.h>

enum { PID = 7, WALK_COUNT = 6, ALL_INSTRUCTIONS = 1200000000 };

struct walked_loop {
    uint64_t counter_count; /* They step together, and each was watched for an equal part of the run. */
    uint64_t steps_in_a_walk;
    bool has_whole_steps;
};

/* Returns the instructions that the walks of a second's run stand for, or 0 if they do not stand for all its work. */
static long scaled_instructions(struct walked_loop loop)
{
    struct profile profile = {0};
    struct loaded_recording recording = {.end = SECOND};
    window_list windows = {.items = &(struct window){.end = SECOND}, .count = 1};
    struct walk_record record = {
        .pid = PID, .tid = PID, .instructions = SHORT_WALK, .has_whole_steps = loop.has_whole_steps};
    uint64_t steps = ALL_INSTRUCTIONS / (SHORT_WALK / loop.steps_in_a_walk), part = SECOND / loop.counter_count;
    struct selected_walks walks = {
        .profile = &profile, .recording = &recording, .windows = &windows, .operations = steps};
    map_set(&walks.thread_tallies, thread_key(PID, PID), THREAD_USER_SAMPLES, 1000);
    for (int i = 0; i < WALK_COUNT; i++)
        vector_push(&walks.all, {.record = &record});
    for (uint64_t i = 0; i < loop.counter_count; i++) {
        vector_push(&recording.progress, {.from = i * part,
                                          .duration = part,
                                          .pid = PID,
                                          .tid = PID,
                                          .address = 0x1000 + i,
                                          .steps = steps / loop.counter_count,
                                          .counted = part});
        vector_each (walk, &walks.all)
            vector_push(&walk->tables.counters,
                        {.address = 0x1000 + i, .steps = loop.steps_in_a_walk, .instructions = SHORT_WALK});
    }
    work_estimate_add(&walks);
    double instructions = 0;
    vector_each (walk, &walks.all)
        instructions += walk->scale * (double)SHORT_WALK;
    selected_walks_free(&walks);
    vector_free(&recording.progress);
    assert_int_equal(lround(profile.look_ahead.work.instructions), ALL_INSTRUCTIONS);
    return profile.look_ahead.has_all_scales ? lround(instructions) : 0;
}

TEST(walks_of_many_steps_stand_for_all_the_work)
{
    assert_int_equal(scaled_instructions((struct walked_loop){.counter_count = 1, .steps_in_a_walk = 100}),
                     ALL_INSTRUCTIONS);
}

TEST(so_they_do_where_two_counters_of_one_loop_were_watched_in_turn)
{
    assert_int_equal(scaled_instructions((struct walked_loop){.counter_count = 2, .steps_in_a_walk = 100}),
                     ALL_INSTRUCTIONS);
}

TEST(walks_of_few_steps_do_only_if_those_are_whole)
{
    struct walked_loop loop = {.counter_count = 1, .steps_in_a_walk = 2};
    assert_int_equal(scaled_instructions(loop), 0);
    loop.has_whole_steps = true;
    assert_int_equal(scaled_instructions(loop), ALL_INSTRUCTIONS);
}

RUN_TESTS(CASE(walks_of_many_steps_stand_for_all_the_work),
          CASE(so_they_do_where_two_counters_of_one_loop_were_watched_in_turn),
          CASE(walks_of_few_steps_do_only_if_those_are_whole))
