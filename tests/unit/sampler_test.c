#include "support.h"

#include "collect/sample/sampler.h"

#include <unistd.h>

/* This is the `open` of every kind here. It fails on purpose, with the frequency that it was given. */
static struct error *tell_frequency(const struct sampler_request *request, struct sampler **sampler)
{
    return error_new("opened at %llu Hz", (unsigned long long)request->sampling->frequency);
}

/* The target is this test itself, which is no JVM. */
static struct error *attach_with(struct sampler_type type, struct sampling sampling)
{
    struct target target = {.pid = getpid(), .is_attached = true};
    struct sampler *sampler;
    type.name = "test";
    type.open = tell_frequency;
    return sampler_open(&type, &(struct sampler_request){.sampling = &sampling, .target = &target}, &sampler);
}

TEST(each_missing_capability_refuses_the_request_that_needs_it)
{
    struct sampling sampling = {.events = "page-faults", .frequency = 997, .with_stacks = true};
    struct sampler_type type = {.highest_frequency = FREQUENCY_MAX};
    assert_fails_with(attach_with(type, sampling), "the test sampler takes no call stacks");
    type.capabilities |= SAMPLER_TAKES_CALL_STACKS;
    assert_fails_with(attach_with(type, sampling), "the test sampler has only cpu-clock");
    type.capabilities |= SAMPLER_TAKES_ANY_EVENT;
    assert_fails_with(attach_with(type, sampling), "the test sampler can attach only to a JVM");
    type.capabilities |= SAMPLER_ATTACHES_TO_ANY_PROCESS;
    assert_fails_with(attach_with(type, sampling), "opened at 997 Hz");
}

TEST(high_frequency_is_lowered_where_there_is_no_limit)
{
    struct sampler_type type = {.capabilities = SAMPLER_ATTACHES_TO_ANY_PROCESS, .highest_frequency = 10000};
    assert_fails_with(attach_with(type, (struct sampling){.events = "task-clock", .frequency = 20000}), "at 10000 Hz");
    assert_fails_with(attach_with(type, (struct sampling){.frequency = FREQUENCY_MAX}), "at 10000 Hz");
}

TEST(frequency_above_a_limit_is_refused_and_max_stays_below_it)
{
    struct sampler_type type = {.capabilities = SAMPLER_ATTACHES_TO_ANY_PROCESS,
                                .highest_frequency = 4999,
                                .frequency_limit = {.hertz = 5000, .imposed_by = "DTrace"}};
    assert_fails_with(attach_with(type, (struct sampling){.frequency = 5000}), "at 5000 Hz");
    assert_fails_with(attach_with(type, (struct sampling){.frequency = FREQUENCY_MAX}), "at 4999 Hz");
    assert_fails_with(attach_with(type, (struct sampling){.frequency = 5001}),
                      "a rate of 5,001 Hz is too high for DTrace, whose limit is 5,000;");
}

RUN_TESTS(CASE(each_missing_capability_refuses_the_request_that_needs_it),
          CASE(high_frequency_is_lowered_where_there_is_no_limit),
          CASE(frequency_above_a_limit_is_refused_and_max_stays_below_it))
