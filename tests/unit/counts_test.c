/* The readings here are made up, since not every machine has counters to multiplex. */
#include "support.h"

#include "base/clock.h"
#include "formats/marks.h"
#include "view/common/counts_view.h"

#include <inttypes.h>

TEST(multiplexed_counts_are_scaled_and_marked_and_one_that_never_ran_is_not_zero)
{
    struct pmu_count cores[] = {{.pmu = "cpu_core", .value = 750}, {.pmu = "cpu_atom", .value = 250}};
    struct count readings[] = {
        {.name = "cycles", .value = 1000, .enabled = 100, .running = 100, .pmus = cores, .pmu_count = 2},
        {.name = "instructions", .value = 500, .enabled = 100, .running = 25},
        {.name = "branches", .value = 0, .enabled = 100, .running = 0},
        {.name = "branch-misses", .value = 5, .enabled = 100, .running = 100},
        {.name = "cache-references:u", .value = 200, .enabled = 100, .running = 100},
        {.name = "cache-misses:u", .value = 50, .enabled = 100, .running = 100},
    };
    AUTO(counts_free) struct counts counts = {.event_count = COUNT_OF(readings)};
    vector_push(&counts.runs, {.counts = readings, .duration = SECOND});
    AUTO(count_summary_free) struct count_summary summary;
    count_summary_make(&summary, &counts);
    AUTO(buffer_free) struct buffer text = {0};
    counts_render_text(&summary, &(struct page){.out = &text});
    static const char *const expected[] = {"75.0% on cpu_core; 25.0% on cpu_atom",
                                           "2,000  instructions",
                                           "2.000 instructions per cycle; scaled from 25.0% of the time",
                                           "<not counted>  branches",
                                           "25.00% of cache references",
                                           "multiplexed: "};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_contains(buffer_text(&text), expected[i]);
    assert_null(strstr(buffer_text(&text), "of branches"));
    assert_int_equal(counts.diagnostics.count, 0);
}

static void print_mark(void *out, const struct mark_record *mark)
{
    buffer_printf(out, "%s %s %" PRIu64 " %" PRIu64 ";", mark->is_end ? "end" : "begin", mark->name, mark->time,
                  mark->operations);
}

TEST(marks_parse_the_same_in_pieces_of_any_size)
{
    AUTO(buffer_free) struct buffer file = {0};
    buffer_printf(&file,
                  "\xef\xbb\xbf"
                  "begin a 1\r\n\n  end\ta  2 30 \rbegin a 1 2\nend a -1\nend a 1.5\nend a 99999999999999999999\n"
                  "begin %05000d 1\nend b 7",
                  0);
    for (size_t piece = 1; piece < file.size; piece += 1 + piece / 4) {
        AUTO(mark_parser_free) struct mark_parser parser = {0};
        AUTO(buffer_free) struct buffer seen = {0};
        for (size_t at = 0; at < file.size; at += piece)
            mark_parser_feed(&parser, (struct bytes){.data = file.data + at, .size = MIN(piece, file.size - at)},
                             print_mark, &seen);
        mark_parser_finish(&parser, print_mark, &seen);
        assert_string_equal(buffer_text(&seen), "begin a 1 0;end a 2 30;end b 7 0;");
        assert_int_equal(parser.bad_lines, 5);
        assert_int_equal(parser.first_bad_line, 4);
    }
}

RUN_TESTS(CASE(multiplexed_counts_are_scaled_and_marked_and_one_that_never_ran_is_not_zero),
          CASE(marks_parse_the_same_in_pieces_of_any_size))
