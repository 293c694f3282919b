#include "formats/perf_map.h"
#include "formats/untimed_code.h"
#include "support.h"

#include <inttypes.h>

/* Gives the parser `step` more bytes at a time, as a growing file would. Returns "ADDRESS+SIZE=NAME;" for each line. */
static char *parse(struct bytes file, size_t step, struct perf_map *map)
{
    struct buffer text = {0};
    size_t used = 0;
    for (size_t known = 0; known < file.size;) {
        known += MIN(step, file.size - known);
        AUTO_FREE uint8_t *copy = memory_copy(file.data + used, known - used);
        struct cursor input = cursor_over((struct bytes){.data = copy, .size = known - used});
        for (struct code_load load; perf_map_next(map, &input, known == file.size, &load);) {
            assert_in_range(load.code.size, 1, CODE_SIZE_LIMIT);
            buffer_printf(&text, "%" PRIx64 "+%" PRIx64 "=%s;", load.code.address, load.code.size, load.code.name);
        }
        used += input.position;
    }
    assert_int_equal(used, file.size);
    return buffer_text(&text);
}

TEST(lines_parse_as_each_runtime_spells_them)
{
    AUTO(perf_map_free) struct perf_map map = {0};
    AUTO_FREE char *text = parse(BYTES("\xef\xbb\xbf"
                                       "7f00 1a JS:*f /a b.js:1:2\n0x00007F20 0x0000000000000010 void A.b(int)\r\n\n"
                                       "# a comment\n  7f40\t8\t tabs \n7f50 0 empty\n7f60 4\n7f70 4 no newline"),
                                 SIZE_MAX, &map);
    assert_string_equal(text, "7f00+1a=JS:*f /a b.js:1:2;7f20+10=void A.b(int);7f40+8=tabs;7f60+4=;7f70+4=no newline;");
    assert_int_equal(map.bad_lines, 0);
}

TEST(any_line_end_counts_as_one_however_the_file_grows)
{
    for (size_t step = 1; step < 9; step++) {
        AUTO(perf_map_free) struct perf_map map = {0};
        AUTO_FREE char *text = parse(BYTES("10 1 a\r20 1 b\r\nwords\r30 1 c\r"), step, &map);
        assert_string_equal(text, "10+1=a;20+1=b;30+1=c;");
        assert_int_equal(map.first_bad_line, 3);
    }
}

TEST(bad_lines_are_counted_and_the_rest_is_kept)
{
    AUTO(perf_map_free) struct perf_map map = {0};
    AUTO_FREE char *text = parse(BYTES("10 1 a\nwords\n20\n-20 1 b\n20 1x b\n20,1,b\n0x 1 b\nffffffffffffffff 2 b\n"
                                       "10000000000000000 1 b\n20 1000001 b\n\0\0\0\n30 1 c\n"),
                                 SIZE_MAX, &map);
    assert_string_equal(text, "10+1=a;30+1=c;");
    assert_int_equal(map.bad_lines, 10);
    assert_int_equal(map.first_bad_line, 2);
}

TEST(an_endless_line_is_one_bad_line)
{
    AUTO(buffer_free) struct buffer file = {0};
    while (file.size < (size_t)3 * PERF_MAP_LINE_LIMIT)
        buffer_print(&file, "10 1 a ");
    buffer_print(&file, "\n30 1 c\n");
    AUTO(perf_map_free) struct perf_map map = {0};
    AUTO_FREE char *text = parse(buffer_bytes(&file), 700000, &map);
    assert_string_equal(text, "30+1=c;");
    assert_int_equal(map.bad_lines, 1);
}

TEST(random_text_parses_the_same_however_it_arrives)
{
    static const char alphabet[] = "0123f    \n\nx\r\t#-\xff";
    uint64_t seed = 1, loads = 0;
    for (int round = 0; round < 3000; round++) {
        uint8_t file[200];
        for (size_t i = 0; i < sizeof file; i++)
            file[i] = (uint8_t)alphabet[random_below(&seed, sizeof alphabet)];
        AUTO(perf_map_free) struct perf_map whole = {0}, pieces = {0};
        AUTO_FREE char *expected = parse((struct bytes){.data = file, .size = sizeof file}, SIZE_MAX, &whole);
        AUTO_FREE char *found =
            parse((struct bytes){.data = file, .size = sizeof file}, 1 + random_below(&seed, 20), &pieces);
        assert_string_equal(found, expected);
        assert_int_equal(pieces.bad_lines, whole.bad_lines);
        loads += *found != 0;
    }
    assert_true(loads > 100);
}

TEST(only_code_that_shares_an_address_with_another_name_is_untimed)
{
    static const struct {
        const char *name;
        uint64_t address;
        bool is_untimed, is_intact;
    } cases[] = {{.name = "old", .address = 0x100, .is_untimed = true, .is_intact = false},
                 {.name = "next door", .address = 0xf0, .is_untimed = false, .is_intact = true},
                 {.name = "twice", .address = 0x200, .is_untimed = false, .is_intact = false},
                 {.name = "new", .address = 0x108, .is_untimed = true, .is_intact = true},
                 {.name = "twice", .address = 0x200, .is_untimed = false, .is_intact = true}};
    AUTO(untimed_code_free) struct untimed_code list = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        untimed_code_add(
            &list, &(struct code_load){.code = {.name = cases[i].name, .address = cases[i].address, .size = 0x10}});
    untimed_code_seen(&list, 1000, 1600);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct code_load *load = list.loads.items[i];
        assert_int_equal(load->code.flags, cases[i].is_untimed ? CODE_UNTIMED : 0);
        assert_int_equal(untimed_code_is_intact(&list, load), cases[i].is_intact);
        assert_int_equal(load->code.time, 1100 + 100 * i);
    }
}

RUN_TESTS(CASE(lines_parse_as_each_runtime_spells_them), CASE(any_line_end_counts_as_one_however_the_file_grows),
          CASE(bad_lines_are_counted_and_the_rest_is_kept), CASE(an_endless_line_is_one_bad_line),
          CASE(random_text_parses_the_same_however_it_arrives),
          CASE(only_code_that_shares_an_address_with_another_name_is_untimed))
