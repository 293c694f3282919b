#include "support.h"

#include "base/clock.h"
#include "profile/select/calls_builder.h"
#include "profile/select/timeline_builder.h"
#include "view/view.h"

enum { PID = 5, LEAF = 0x1000, CALLER = 0x2000, SIZE = 16 };

static void add_named(struct draft *draft, const char *name, uint64_t address, uint64_t time)
{
    static const uint8_t nops[SIZE] = "\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90";
    draft_add_code(draft,
                   (struct code_record){.name = name, .address = address, .size = SIZE, .pid = PID, .time = time},
                   (struct bytes){.data = nops, .size = SIZE});
}

static void add_stack(struct draft *draft, uint64_t time, const uint64_t *callers, uint32_t count)
{
    writer_add_sample(draft->writer, &(struct sample){.time = time,
                                                      .address = LEAF,
                                                      .period = 1,
                                                      .pid = PID,
                                                      .tid = PID,
                                                      .callers = callers,
                                                      .caller_count = count});
}

static void assert_folds_to(struct draft *draft, const char *expected)
{
    AUTO(buffer_free) struct buffer file = draft_finish(draft);
    AUTO_POINTER(report_discard)
    struct report *report = report_with_detail(buffer_bytes(&file), NULL, NULL, DETAIL_PATHS);
    AUTO(buffer_free) struct buffer out = {0};
    folded_render(report, &VIEW_DEFAULTS, &out);
    assert_string_equal(buffer_text(&out), expected);
}

TEST(caller_is_the_code_that_was_there_at_the_time)
{
    struct draft draft = draft_new(0);
    add_named(&draft, "leaf", LEAF, 1);
    add_named(&draft, "old", CALLER, 1);
    add_named(&draft, "new", CALLER, 100);
    for (uint64_t time = 70; time < 150; time += 10)
        add_stack(&draft, time, (const uint64_t[]){LEAF + 5, CALLER + 5}, 2);
    assert_folds_to(&draft, "new;leaf;leaf 5\nold;leaf;leaf 3\n");
}

TEST(return_address_belongs_to_the_call_before_it)
{
    struct draft draft = draft_new(0);
    add_named(&draft, "leaf", LEAF, 1);
    add_named(&draft, "caller", CALLER, 1);
    add_named(&draft, "next", CALLER + SIZE, 1);
    add_stack(&draft, 10, (const uint64_t[]){CALLER + SIZE}, 1);
    assert_folds_to(&draft, "caller;leaf 1\n");
}

TEST(stack_ends_before_an_address_that_is_no_code)
{
    struct draft draft = draft_new(0);
    add_named(&draft, "leaf", LEAF, 1);
    add_named(&draft, "caller", CALLER, 1);
    add_stack(&draft, 10, (const uint64_t[]){CALLER + 5, 0xdead0000, LEAF + 5}, 3);
    assert_folds_to(&draft, "caller;leaf 1\n");
}

TEST(stacks_of_any_depth_come_back_whole_and_only_once)
{
    enum { STACK_COUNT = 3000, DEPTH_LIMIT = 70, SITE_COUNT = 300 };
    AUTO(calls_free) struct calls calls = {0};
    AUTO(calls_builder_free) struct calls_builder builder = {.calls = &calls};
    for (uint32_t i = 0; i < SITE_COUNT; i++)
        calls_builder_add_site(&builder, (struct call_site){.code = &(struct code){0}, .offset = i});
    for (size_t pass = 0, size_before = 0; pass < 2; pass++, size_before = calls.segments.size) {
        uint64_t seed = 1;
        for (size_t i = 0; i < STACK_COUNT; i++) {
            uint32_t sites[DEPTH_LIMIT];
            size_t depth = random_below(&seed, DEPTH_LIMIT);
            for (size_t at = 0; at < depth; at++)
                sites[at] = (uint32_t)random_below(&seed, at + SEGMENT_DEPTH < depth ? SITE_COUNT : 2);
            struct caller_walk walk =
                calls_walk(&calls, &(struct call_path){.stack = calls_builder_add_stack(&builder, sites, depth)});
            for (size_t at = 0; at < depth; at++)
                assert_int_equal(caller_walk_next(&walk)->offset, sites[at]);
            assert_null(caller_walk_next(&walk));
        }
        assert_true(!pass || calls.segments.size == size_before);
    }
}

TEST(folded_counts_follow_weight_and_add_up_to_the_samples)
{
    struct draft draft = draft_new(0);
    add_named(&draft, "heavy", LEAF, 1);
    add_named(&draft, "light", CALLER, 1);
    for (uint64_t i = 0; i < 100; i++)
        writer_add_sample(
            draft.writer,
            &(struct sample){
                .time = 10 + i, .address = i < 20 ? LEAF : CALLER, .period = i < 20 ? 196 : 1, .pid = PID, .tid = PID});
    assert_folds_to(&draft, "heavy 98\nlight 2\n");
}

TEST(samples_without_stacks_cost_a_plain_report_nothing)
{
    struct draft draft = draft_new(0);
    draft_add_sample(&draft, PID, LEAF, 10);
    AUTO_POINTER(report_discard) struct report *report = report_from_draft(&draft, NULL, NULL);
    const struct profile *profile = report->profile;
    assert_int_equal(profile->events.items->total.samples, 1);
    assert_int_equal(profile->calls.paths.count + profile->timeline.cells.count, 0);
}

TEST(timeline_keeps_every_sample_in_its_step_as_it_coarsens)
{
    struct timeline timeline = {.step_length = MILLISECOND};
    AUTO(timeline_builder_free) struct timeline_builder builder = {.timeline = &timeline};
    uint64_t seed = 1, count = 0;
    for (uint64_t time = 0; time < 3600 * SECOND; time += random_below(&seed, SECOND), count++)
        timeline_add_sample(&builder, time, (struct timeline_thread){0}, 1,
                            (struct tally){.samples = 1, .weight = time});
    assert_in_range(timeline.cells.count, 1000, 2001);
    vector_each (cell, &timeline.cells) {
        assert_int_equal(cell->tally.weight / cell->tally.samples / timeline.step_length, cell->step);
        count -= cell->tally.samples;
    }
    assert_int_equal(count, 0);
    timeline_free(&timeline);
}

RUN_TESTS(CASE(stacks_of_any_depth_come_back_whole_and_only_once),
          CASE(folded_counts_follow_weight_and_add_up_to_the_samples),
          CASE(caller_is_the_code_that_was_there_at_the_time), CASE(return_address_belongs_to_the_call_before_it),
          CASE(stack_ends_before_an_address_that_is_no_code), CASE(samples_without_stacks_cost_a_plain_report_nothing),
          CASE(timeline_keeps_every_sample_in_its_step_as_it_coarsens))
