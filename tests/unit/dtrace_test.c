#include "base/text.h"
#include "formats/dtrace_line.h"
#include "formats/dtrace_message.h"
#include "support.h"

TEST(symbols_keep_their_spaces_and_plus_signs)
{
    static const struct {
        const char *text;
        struct dtrace_symbol wanted;
    } cases[] = {
        {.text = "  genunix`open+0x25 \r", .wanted = {.module = "genunix", .name = "open", .offset = 0x25}},
        {.text = "a.out`main", .wanted = {.module = "a.out", .name = "main"}},
        {.text = "lib c++.dylib`operator+(A const&, B)+0x1f",
         .wanted = {.module = "lib c++.dylib", .name = "operator+(A const&, B)", .offset = 0x1f}},
        {.text = "a`operator++", .wanted = {.module = "a", .name = "operator++"}},
        {.text = "a`f+0xg", .wanted = {.module = "a", .name = "f+0xg"}},
        {.text = "libjvm.so`0x7f0012", .wanted = {.module = "libjvm.so", .address = 0x7f0012}},
        {.text = "0x104d08831", .wanted = {.address = 0x104d08831}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *text = string_copy(cases[i].text);
        struct dtrace_symbol symbol;
        assert_true(dtrace_symbol_parse(text, &symbol));
        assert_true(text_equal(symbol.module, cases[i].wanted.module) && text_equal(symbol.name, cases[i].wanted.name));
        assert_int_equal(symbol.offset, cases[i].wanted.offset);
        assert_int_equal(symbol.address, cases[i].wanted.address);
    }
}

TEST(a_sample_is_in_the_kernel_unless_it_has_a_user_pc)
{
    struct dtrace_line line = dtrace_line_parse((char[]){"S 10721297967 97 98 0 43b85d\r"});
    assert_true(line.kind == DTRACE_SAMPLE && line.time == 10721297967 && line.pid == 97 && line.tid == 98);
    assert_true(!line.is_kernel && line.address == 0x43b85d);
    line = dtrace_line_parse((char[]){"S 1 97 97 ffffffffb8f469ae 0"});
    assert_true(line.is_kernel && line.address == 0xffffffffb8f469ae);
    line = dtrace_line_parse((char[]){"S 1 97 97 0 0"});
    assert_true(line.kind == DTRACE_SAMPLE && line.is_kernel);
    assert_int_equal(dtrace_line_parse((char[]){"S 1 97 97 cafebabe 0"}).kind, DTRACE_VOID_SAMPLE);
}

TEST(dtraceasm_lines_give_their_rate_and_symbol)
{
    char text[] = "  1  73907      :profile-1001 98 0x4017a0 15446667653  split`large      ";
    struct dtrace_line line = dtrace_line_parse(text);
    assert_true(line.kind == DTRACE_NAMED_SAMPLE && line.rate == 1001 && line.pid == 98);
    assert_true(line.address == 0x4017a0 && line.time == 15446667653);
    assert_string_equal(line.symbol.name, "large");
}

TEST(short_and_odd_lines_are_malformed)
{
    static const char *const cases[] = {"S 1 97 97 0",      "S 1 97 97 0 43b85d 7",
                                        "S 1 -97 97 0 43",  "S 99999999999999999999 1 1 0 4",
                                        "S 1 1 1 0 4g",     "S1 1 1 0 4",
                                        "K ff 1 a`b+0x100", "K ff 1",
                                        "READY 1",          "T a 1",
                                        "1 2 :profile-99",  "1 2 :profile-99 9 0x4"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *text = string_copy(cases[i]);
        assert_int_equal(dtrace_line_parse(text).kind, DTRACE_MALFORMED);
    }
}

TEST(only_drops_of_records_are_lost_samples)
{
    struct dtrace_message message = dtrace_message_parse("dtrace: 596 drops on CPU 1");
    assert_true(message.kind == DTRACE_SAYS_DROPS && message.count == 596);
    assert_int_equal(dtrace_message_parse("dtrace: 1 drop on CPU 0").kind, DTRACE_SAYS_DROPS);
    assert_int_equal(dtrace_message_parse("dtrace: 1 aggregation drop on CPU 0").kind, DTRACE_SAYS_OTHER_DROPS);
}

RUN_TESTS(CASE(symbols_keep_their_spaces_and_plus_signs), CASE(a_sample_is_in_the_kernel_unless_it_has_a_user_pc),
          CASE(dtraceasm_lines_give_their_rate_and_symbol), CASE(short_and_odd_lines_are_malformed),
          CASE(only_drops_of_records_are_lost_samples))
