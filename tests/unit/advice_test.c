#include "support.h"

#include "analyze/diagnostics/checks.h"
#include "base/clock.h"

/* A run that was busy for as long as it was recorded. */
struct facts {
    struct profile_event event;
    struct run_ending ending;
    enum sampling_method method;
    uint64_t cpu_time;
};

static void assert_advises(diagnostic_check *check, struct facts facts, const char *wanted, const char *unwanted)
{
    facts.event.unfiltered = facts.event.total;
    struct profile profile = {.properties.method = facts.method,
                              .endings = {.items = &facts.ending, .count = 1},
                              .events = {.items = &facts.event, .count = 1},
                              .cpu_time.total = facts.cpu_time,
                              .duration = facts.ending.delay + facts.cpu_time};
    AUTO(arena_free) struct arena arena = {0};
    AUTO(vector_free) diagnostic_vector found = {0};
    check(&(struct report){.profile = &profile, .event_count = 1, .origins.count = 1},
          &(struct diagnostic_sink){.found = &found, .arena = &arena});
    assert_int_equal(found.count, 1);
    assert_contains(found.items->message, wanted);
    assert_null(strstr(found.items->message, unwanted));
}

TEST(delay_is_not_taken_for_waiting)
{
    struct facts facts = {.event = {.name = "cpu-clock",
                                    .flags = EVENT_IS_TIME,
                                    .frequency = 1000,
                                    .total = {.samples = 50, .weight = 50 * MILLISECOND}},
                          .ending = {.kind = ENDING_DURATION, .delay = SECOND, .duration = 50 * MILLISECOND},
                          .cpu_time = 50 * MILLISECOND};
    assert_advises(check_few_samples, facts, "longer --duration", "waited");
}

TEST(no_advice_points_to_a_note_that_is_not_there)
{
    struct facts facts = {.event = {.name = "cpu-clock:k",
                                    .flags = EVENT_IS_TIME | EVENT_NO_USER,
                                    .frequency = 1000,
                                    .total = {.samples = 5, .weight = 5 * MILLISECOND}},
                          .cpu_time = 10 * SECOND};
    assert_advises(check_few_samples, facts, "leave user code out", "note below");
    facts.event.flags = EVENT_IS_TIME;
    assert_advises(check_few_samples, facts, "note below", "user code");
    facts.event.name = "cycles";
    facts.event.flags = 0;
    assert_advises(check_few_samples, facts, "raise -F", "note below");
}

TEST(import_gets_advice_for_the_tool_that_sampled)
{
    struct facts facts = {.event = {.name = "samples", .total = {.samples = 100, .weight = 100}, .lost = 5},
                          .method = SAMPLED_BY_IMPORTED_TOOL};
    assert_advises(check_few_samples, facts, "the tool that took them", "no more often");
    assert_advises(check_losses, facts, "larger buffers", "hotasm");
}

RUN_TESTS(CASE(delay_is_not_taken_for_waiting), CASE(no_advice_points_to_a_note_that_is_not_there),
          CASE(import_gets_advice_for_the_tool_that_sampled))
