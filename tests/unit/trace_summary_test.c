#include "support.h"

#include "analyze/summaries/trace_summary.h"

static const char compile_begin[] = "mono:method-compile-begin", compile_end[] = "mono:method-compile-end";
static const char job_begin[] = "app:job-begin", job_end[] = "app:job-end";
static const char gc_begin[] = "mono:gc-begin", gc_end[] = "mono:gc-end";

static void add_compile(struct trace_summary *summary, const char *probe, uint64_t time, const char *method,
                        int success)
{
    struct probe_hit hit = {.time = time, .pid = 1, .tid = 1, .probe = probe, .count = probe == compile_end ? 4 : 3};
    hit.values[0] = (struct probe_value){.kind = VALUE_STRING, .text = "C"};
    hit.values[1] = (struct probe_value){.kind = VALUE_STRING, .text = method};
    hit.values[2] = (struct probe_value){.kind = VALUE_STRING, .text = "int"};
    hit.values[3] = (struct probe_value){.kind = VALUE_SIGNED, .number = (uint64_t)success};
    trace_summary_add(summary, &hit);
}

static const struct span_kind *only_kind(struct trace_summary *summary)
{
    trace_summary_finish(summary, 1000, 0);
    assert_int_equal(summary->kinds.count, 1);
    return summary->kinds.items[0];
}

TEST(nested_compile_is_counted_once_and_an_abandoned_one_not_at_all)
{
    AUTO(trace_summary_free) struct trace_summary summary = {.top = 10};
    add_compile(&summary, compile_begin, 0, "outer", 0);
    add_compile(&summary, compile_begin, 10, "inner", 0);
    add_compile(&summary, compile_end, 80, "inner", 0);
    add_compile(&summary, compile_begin, 90, "abandoned", 0);
    add_compile(&summary, compile_end, 100, "outer", 1);
    const struct span_kind *kind = only_kind(&summary);
    assert_int_equal(kind->durations.total, 100);
    assert_int_equal(span_kind_unpaired(kind), 1);
    assert_string_equal(kind->slowest.items[1].label, "C::outer(int)");
    assert_int_equal(kind->slowest.items[1].duration, 30);
    assert_int_equal(kind->failures, 1);
    assert_string_equal(kind->failed.items[0].label, "C::inner(int)");
}

TEST(threads_pair_apart_and_only_the_slowest_are_kept)
{
    AUTO(trace_summary_free) struct trace_summary summary = {.top = 2};
    for (uint32_t tid = 1; tid <= 3; tid++)
        trace_summary_add(&summary, &(struct probe_hit){.time = tid, .pid = 1, .tid = tid, .probe = job_begin});
    for (uint32_t tid = 1; tid <= 3; tid++)
        trace_summary_add(&summary, &(struct probe_hit){.time = tid * 100, .pid = 1, .tid = tid, .probe = job_end});
    const struct span_kind *kind = only_kind(&summary);
    assert_int_equal(kind->durations.total, 594);
    assert_int_equal(kind->slowest.count, 2);
    assert_int_equal(kind->slowest.items[0].duration, 297);
    assert_int_equal(kind->slowest.items[1].duration, 198);
}

TEST(no_span_reaches_across_dropped_hits)
{
    AUTO(trace_summary_free) struct trace_summary summary = {.top = 10};
    trace_summary_add(&summary, &(struct probe_hit){.time = 0, .pid = 1, .tid = 1, .probe = job_begin});
    trace_summary_add(&summary,
                      &(struct probe_hit){.time = 500, .pid = 1, .tid = 1, .probe = job_end, .follows_drops = true});
    trace_summary_add(&summary, &(struct probe_hit){.time = 600, .pid = 1, .tid = 1, .probe = job_begin});
    trace_summary_add(&summary, &(struct probe_hit){.time = 605, .pid = 1, .tid = 1, .probe = job_end});
    const struct span_kind *kind = only_kind(&summary);
    assert_int_equal(kind->durations.total, 5);
    assert_int_equal(span_kind_unpaired(kind), 2);
}

static void add_collection(struct trace_summary *summary, const char *probe, uint64_t time, uint32_t tid,
                           uint64_t generation)
{
    struct probe_hit hit = {.time = time, .pid = 1, .tid = tid, .probe = probe, .count = 1};
    hit.values[0] = (struct probe_value){.kind = VALUE_SIGNED, .number = generation};
    trace_summary_add(summary, &hit);
}

TEST(concurrent_collection_ends_on_another_thread)
{
    AUTO(trace_summary_free) struct trace_summary summary = {.top = 10};
    add_collection(&summary, gc_begin, 0, 1, 1);
    add_collection(&summary, gc_begin, 10, 1, 0);
    add_collection(&summary, gc_end, 15, 1, 0);
    add_collection(&summary, gc_end, 50, 2, 1);
    const struct span_kind *kind = only_kind(&summary);
    assert_string_equal(kind->slowest.items[0].label, "generation 1");
    assert_int_equal(kind->slowest.items[0].duration, 50);
    assert_int_equal(kind->slowest.items[1].duration, 5);
}

static int ascending(const void *left, const void *right)
{
    ORDER_BY(*(const uint64_t *)left, *(const uint64_t *)right);
    return 0;
}

TEST(percentiles_are_within_their_bound_of_the_exact_ones)
{
    uint64_t seed = 4, times[300];
    for (int round = 0; round < 300; round++) {
        AUTO(durations_free) struct durations durations = {0};
        size_t count = 1 + random_below(&seed, COUNT_OF(times));
        for (size_t i = 0; i < count; i++) {
            times[i] = random_below(&seed, UINT64_C(2) << random_below(&seed, 45));
            durations_add(&durations, times[i]);
        }
        qsort(times, count, sizeof *times, ascending);
        for (unsigned percent = 1; percent <= 100; percent += 11) {
            uint64_t exact = times[(count * percent + 99) / 100 - 1];
            assert_in_range(durations_percentile(&durations, percent), exact - exact / 500, exact + exact / 500);
        }
    }
}

RUN_TESTS(CASE(nested_compile_is_counted_once_and_an_abandoned_one_not_at_all),
          CASE(threads_pair_apart_and_only_the_slowest_are_kept), CASE(no_span_reaches_across_dropped_hits),
          CASE(concurrent_collection_ends_on_another_thread),
          CASE(percentiles_are_within_their_bound_of_the_exact_ones))
