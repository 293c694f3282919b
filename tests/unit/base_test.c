#include "support.h"

#include "base/range_map.h"
#include "base/text.h"
#include "profile/load/span_index.h"

#include <fnmatch.h>

TEST(map_agrees_with_an_array_through_sets_and_removals)
{
    uint64_t seed = 1, model[512] = {0};
    AUTO(map_free) struct map map = {0};
    for (int step = 0; step < 50000; step++) {
        uint64_t key = random_below(&seed, COUNT_OF(model)), probe = random_below(&seed, COUNT_OF(model));
        map_set(&map, key / 8, key % 8, model[key] = random_below(&seed, 3));
        assert_int_equal(map_get(&map, probe / 8, probe % 8), model[probe]);
    }
}

TEST(range_map_agrees_with_a_painted_array)
{
    uint64_t seed = 2;
    void *model[3000] = {0};
    AUTO(range_map_free) struct range_map map = {0};
    for (uintptr_t step = 1; step < 1000; step++) {
        uint64_t start = random_below(&seed, 2960), end = start + random_below(&seed, 40);
        void *value = step % 5 ? (void *)step : NULL;
        if (value)
            range_map_set(&map, start, end, value);
        else
            range_map_clear(&map, start, end);
        for (uint64_t at = 0; at < COUNT_OF(model); at++) {
            model[at] = at >= start && at < end ? value : model[at];
            assert_ptr_equal(range_map_at(&map, at), model[at]);
        }
    }
}

TEST(span_index_agrees_with_a_search_of_all_spans)
{
    uint64_t seed = 3;
    for (int round = 0; round < 50; round++) {
        AUTO(span_index_free) struct span_index index = {0};
        for (uint64_t left = random_below(&seed, 80); left; left--) {
            uint64_t start = random_below(&seed, 100), size = random_below(&seed, 30);
            span_index_add(&index, start, size, random_below(&seed, 50), NULL);
        }
        for (uint64_t address = 0; address < 140; address++) {
            uint64_t time = random_below(&seed, 52);
            struct span_pair found = span_index_find(&index, address, time), expected = {0};
            vector_each (span, &index.spans) {
                if (address >= span->start && address < span->end && span->time <= time)
                    expected.latest = span;
                else if (address >= span->start && address < span->end && !expected.next)
                    expected.next = span;
            }
            assert_ptr_equal(found.latest, expected.latest);
            assert_ptr_equal(found.next, expected.next);
        }
    }
}

TEST(cursor_fails_and_stays_failed_past_the_end)
{
    struct cursor cursor = cursor_over(BYTES("\x01\x02\x03"));
    assert_int_equal(cursor_u16(&cursor), 0x201);
    assert_int_equal(cursor_u16(&cursor), 0);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor.failed);
    cursor = cursor_over(BYTES("no end"));
    assert_string_equal(cursor_string(&cursor), "");
    assert_true(cursor.failed);
}

TEST(escapes_controls_and_bad_bytes_never_reach_a_terminal)
{
    AUTO(buffer_free) struct buffer out = {0};
    text_add_printable(&out, "a\033[2J\n\xc2\x9b\xff\xed\xa0\x80\xc3\xa9", false);
    assert_string_equal(buffer_text(&out), "a\\x1b[2J\\x0a\\u009b\\xff\\xed\\xa0\\x80\xc3\xa9");
    out.size = 0;
    text_add_printable(&out, "\xc3\xa9", true);
    assert_string_equal(buffer_text(&out), "\\u00e9");
}

TEST(globs_take_brackets_as_they_are)
{
    assert_true(text_matches("*::operator[]", "std::vector<int>::operator[]"));
    assert_true(text_matches("a?c*", "a\xc3\xa9"
                                     "c"));
    assert_false(text_matches("Split::l*e", "Split::larger"));
}

static void fill_with_random_text(char *text, size_t size, const char *alphabet, uint64_t *seed)
{
    size_t length = random_below(seed, size);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[random_below(seed, strlen(alphabet))];
    text[length] = '\0';
}

TEST(globs_without_brackets_agree_with_fnmatch)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char glob[7], text[9];
        fill_with_random_text(glob, sizeof glob, "ab*?", &seed);
        fill_with_random_text(text, sizeof text, "abc", &seed);
        if (text_matches(glob, text) != (fnmatch(glob, text, 0) == 0))
            fail_msg("\"%s\" is wrong about \"%s\"", glob, text);
    }
}

TEST(partition_finds_every_point_of_every_length)
{
    size_t indexes[40];
    for (size_t i = 0; i < COUNT_OF(indexes); i++)
        indexes[i] = i;
    for (size_t length = 0; length <= COUNT_OF(indexes); length++)
        for (size_t point = 0; point <= length + 1; point++)
            assert_int_equal(array_partition(indexes, length, index, *index < point), MIN(point, length));
}

TEST(a_share_is_never_rounded_to_all_or_nothing)
{
    assert_string_equal(text_share(1, 100000).text, "<0.1%");
    assert_string_equal(text_share(99999, 100000).text, "99.9%");
    assert_string_equal(text_share(5, 5).text, "100.0%");
    assert_string_equal(text_count(1234567).text, "1,234,567");
}

RUN_TESTS(CASE(map_agrees_with_an_array_through_sets_and_removals), CASE(range_map_agrees_with_a_painted_array),
          CASE(span_index_agrees_with_a_search_of_all_spans), CASE(cursor_fails_and_stays_failed_past_the_end),
          CASE(escapes_controls_and_bad_bytes_never_reach_a_terminal), CASE(globs_take_brackets_as_they_are),
          CASE(globs_without_brackets_agree_with_fnmatch), CASE(partition_finds_every_point_of_every_length),
          CASE(a_share_is_never_rounded_to_all_or_nothing))
