#include "support.h"

#include "formats/source_map.h"

static const char example[] =
    "SMAP\nMain.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Main.kt\nMainKt\n+ 2 Mixing.kt\nmixing/MixingKt\n"
    "+ 3 fake.kt\nkotlin/jvm/internal/FakeKt\n*L\n1#1,20:1\n3#1:24\n6#2,2:21\n1#3:25\n"
    "*S KotlinDebug\n*F\n+ 1 Main.kt\nMainKt\n*L\n8#1:21,2\n9#1:24\n*E\n";

static struct text_span span_of(const char *text)
{
    return (struct text_span){.start = text, .length = strlen(text)};
}

static void assert_maps(const char *map, uint32_t line, const char *expected)
{
    struct mapped_line found;
    assert_true(source_map_find(span_of(map), line, &found));
    AUTO_FREE char *text = string_format("%.*s %.*s:%u from %u", (int)found.class_name.length, found.class_name.start,
                                         (int)found.file.length, found.file.start, found.line, found.call_line);
    assert_string_equal(text, expected);
}

TEST(lines_go_back_to_their_files_and_calls)
{
    assert_maps(example, 20, "MainKt Main.kt:20 from 0");
    assert_maps(example, 21, "mixing/MixingKt Mixing.kt:6 from 8");
    assert_maps(example, 22, "mixing/MixingKt Mixing.kt:7 from 8");
    assert_maps(example, 24, "MainKt Main.kt:3 from 9");
    assert_maps(example, 25, "kotlin/jvm/internal/FakeKt fake.kt:0 from 0");
    assert_false(source_map_find(span_of(example), 23, &(struct mapped_line){0}));
}

TEST(an_old_compilers_call_covers_all_of_its_range)
{
    assert_maps("SMAP\nA.kt\nKotlin\n*S Kotlin\n*F\n+ 1 A.kt\nAKt\n+ 2 B.kt\nBKt\n*L\n1#1,5:1\n2#2,3:6\n*E\n"
                "*S KotlinDebug\n*F\n+ 1 A.kt\nAKt\n*L\n4#1,3:6\n*E\n",
                8, "BKt B.kt:4 from 4");
}

TEST(only_a_whole_map_of_kotlins_is_taken)
{
    assert_true(source_map_is_kotlins(span_of(example)));
    assert_false(source_map_is_kotlins((struct text_span){.start = example, .length = sizeof example - 4}));
    assert_false(source_map_is_kotlins(span_of("SMAP\na_jsp.java\nJSP\n*S JSP\n*F\n+ 0 a.jsp\na.jsp\n*L\n1:60\n*E\n")));
    assert_false(source_map_is_kotlins((struct text_span){0}));
}

TEST(a_damaged_map_gives_only_text_from_inside_it)
{
    static const char marks[] = "0123456789#,:*+ \n\r";
    uint64_t seed = 15;
    for (int round = 0; round < 20000; round++) {
        size_t length = 1 + random_below(&seed, sizeof example - 1);
        AUTO_FREE char *map = memory_copy(example, length);
        for (uint64_t changes = random_below(&seed, 6); changes; changes--)
            map[random_below(&seed, length)] = marks[random_below(&seed, sizeof marks - 1)];
        struct mapped_line found;
        if (!source_map_find((struct text_span){.start = map, .length = length}, (uint32_t)random_below(&seed, 30),
                             &found))
            continue;
        assert_in_range(found.file.start + found.file.length - map, 0, length);
        assert_in_range(found.class_name.start + found.class_name.length - map, 0, length);
    }
}

RUN_TESTS(CASE(lines_go_back_to_their_files_and_calls), CASE(an_old_compilers_call_covers_all_of_its_range),
          CASE(only_a_whole_map_of_kotlins_is_taken), CASE(a_damaged_map_gives_only_text_from_inside_it))
