#include "support.h"

#include "formats/probe_providers.h"
#include "formats/usdt_argument.h"
#include "formats/usdt_note.h"

enum { RAX = 80, RCX = 88, RDI = 112, RIP = 128, RSP = 152, NONE = USDT_NO_REGISTER };

TEST(operands_give_their_location)
{
    static const struct {
        enum usdt_machine machine;
        struct usdt_argument expected;
    } cases[] = {
        {.machine = USDT_X86_64,
         .expected = {.text = "-4@%edi",
                      .location = USDT_REGISTER,
                      .size = 4,
                      .scale = 1,
                      .is_signed = true,
                      .base = RDI,
                      .index = NONE}},
        {.machine = USDT_X86_64,
         .expected = {.text = "1@%ah",
                      .location = USDT_REGISTER,
                      .size = 1,
                      .scale = 1,
                      .is_signed = false,
                      .base = RAX + 1,
                      .index = NONE}},
        {.machine = USDT_X86_64,
         .expected = {.text = "%rax",
                      .location = USDT_REGISTER,
                      .size = 8,
                      .scale = 1,
                      .is_signed = false,
                      .base = RAX,
                      .index = NONE}},
        {.machine = USDT_X86_64,
         .expected = {.text = "-4@$-1",
                      .location = USDT_CONSTANT,
                      .size = 4,
                      .scale = 1,
                      .is_signed = true,
                      .base = NONE,
                      .index = NONE,
                      .offset = -1}},
        {.machine = USDT_X86_64,
         .expected = {.text = "8@-0x10(%rsp)",
                      .location = USDT_MEMORY,
                      .size = 8,
                      .scale = 1,
                      .is_signed = false,
                      .base = RSP,
                      .index = NONE,
                      .offset = -16}},
        {.machine = USDT_X86_64,
         .expected = {.text = "2@6(%rax,%rcx,2)",
                      .location = USDT_MEMORY,
                      .size = 2,
                      .scale = 2,
                      .is_signed = false,
                      .base = RAX,
                      .index = RCX,
                      .offset = 6}},
        {.machine = USDT_X86_64,
         .expected = {.text = "8@(,%rcx,8)",
                      .location = USDT_MEMORY,
                      .size = 8,
                      .scale = 8,
                      .is_signed = false,
                      .base = NONE,
                      .index = RCX}},
        {.machine = USDT_X86_64,
         .expected = {.text = "8@16+table(%rip)",
                      .location = USDT_MEMORY,
                      .size = 8,
                      .scale = 1,
                      .is_signed = false,
                      .base = RIP,
                      .index = NONE,
                      .offset = 16,
                      .symbol = "table"}},
        {.machine = USDT_X86_64,
         .expected = {.text = "8@n.0+8(%rip)",
                      .location = USDT_MEMORY,
                      .size = 8,
                      .scale = 1,
                      .is_signed = false,
                      .base = RIP,
                      .index = NONE,
                      .offset = 8,
                      .symbol = "n.0"}},
        {.machine = USDT_AARCH64,
         .expected = {.text = "-4@x19",
                      .location = USDT_REGISTER,
                      .size = 4,
                      .scale = 1,
                      .is_signed = true,
                      .base = 19 * 8,
                      .index = NONE}},
        {.machine = USDT_AARCH64,
         .expected = {.text = "8@[sp, 24]",
                      .location = USDT_MEMORY,
                      .size = 8,
                      .scale = 1,
                      .is_signed = false,
                      .base = 31 * 8,
                      .index = NONE,
                      .offset = 24}},
        {.machine = USDT_AARCH64,
         .expected = {.text = "8@[x1, x2]",
                      .location = USDT_MEMORY,
                      .size = 8,
                      .scale = 1,
                      .is_signed = false,
                      .base = 8,
                      .index = 16}},
        {.machine = USDT_AARCH64,
         .expected = {.text = "-4@-3",
                      .location = USDT_CONSTANT,
                      .size = 4,
                      .scale = 1,
                      .is_signed = true,
                      .base = NONE,
                      .index = NONE,
                      .offset = -3}},
    };
    AUTO(arena_free) struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct usdt_argument *expected = &cases[i].expected;
        struct usdt_arguments parsed;
        usdt_arguments_parse(expected->text, cases[i].machine, &arena, &parsed);
        const struct usdt_argument *found = parsed.items;
        assert_int_equal(parsed.count, 1);
        assert_int_equal(found->location, expected->location);
        assert_int_equal(found->size, expected->size);
        assert_int_equal(found->is_signed, expected->is_signed);
        assert_int_equal(found->base, expected->base);
        assert_int_equal(found->index, expected->index);
        assert_int_equal(found->scale, expected->scale);
        assert_int_equal(found->offset, expected->offset);
        assert_string_equal(found->symbol ?: "", expected->symbol ?: "");
    }
}

TEST(unknown_forms_are_unreadable_and_spare_their_neighbours)
{
    AUTO(arena_free) struct arena arena = {0};
    struct usdt_arguments parsed;
    usdt_arguments_parse("8f@%xmm0 8@%xmm1 4@%fs:x@tpoff 8@$.LC0 16@%rax 8@table(%rax) 8@8(%rip) 8@(%eax) 8@%rdi",
                         USDT_X86_64, &arena, &parsed);
    assert_int_equal(parsed.count, 9);
    for (size_t i = 0; i < parsed.count; i++)
        assert_int_equal(parsed.items[i].location, i == 8 ? USDT_REGISTER : USDT_UNREADABLE);
}

static void random_text(uint64_t *seed, const char *const *pieces, size_t count, struct buffer *out)
{
    out->size = 0;
    for (uint64_t left = random_below(seed, 14); left; left--)
        buffer_print(out, pieces[random_below(seed, count)]);
}

TEST(no_operand_reads_outside_the_registers)
{
    static const char *const pieces[] = {"8@", "-4@", "@", "%rax", "%rip", "%",  "(", ")", ",",   "8",   "-",
                                         "$",  "x",   "3", "[",    "]",    "sp", " ", "+", "999", "\xff"};
    AUTO(arena_free) struct arena arena = {0};
    AUTO(buffer_free) struct buffer text = {0};
    uint64_t seed = 1, readable = 0;
    for (int round = 0; round < 50000; round++) {
        random_text(&seed, pieces, COUNT_OF(pieces), &text);
        struct usdt_arguments parsed;
        usdt_arguments_parse(buffer_text(&text), round % 2 ? USDT_AARCH64 : USDT_X86_64, &arena, &parsed);
        for (const struct usdt_argument *each = parsed.items; each < parsed.items + parsed.count; each++) {
            readable += each->location != USDT_UNREADABLE;
            assert_in_range(each->size, 1, 8);
            assert_in_range(each->base + 1, 0, (round % 2 ? 31 * 8 : RSP) + 1);
            assert_in_range(each->index + 1, 0, (round % 2 ? 31 * 8 : RSP) + 1);
        }
    }
    assert_true(readable > 100);
}

static void add_note(struct buffer *section, uint32_t type, uint64_t address)
{
    static const char strings[] = "app\0tick\0-4@%edi ";
    buffer_add_u32(section, 8);
    buffer_add_u32(section, 24 + sizeof strings);
    buffer_add_u32(section, type);
    buffer_add_string(section, "stapsdt");
    buffer_add(section, (uint64_t[]){address, 2, 3}, 24);
    buffer_add(section, strings, sizeof strings);
    while (section->size % 4)
        buffer_add_byte(section, 0);
}

TEST(damaged_section_gives_the_notes_before_the_damage)
{
    AUTO(buffer_free) struct buffer section = {0};
    add_note(&section, 1, 99);
    size_t size = section.size;
    for (uint64_t i = 0; i < 4; i++)
        add_note(&section, 3, i);
    uint64_t seed = 2;
    for (int round = 0; round < 5000; round++) {
        size_t damage = size + random_below(&seed, 4 * size), kept = round % 2 ? damage : section.size;
        AUTO_FREE uint8_t *copy = memory_copy(section.data, kept);
        if (damage < kept)
            copy[damage] = (uint8_t)random_below(&seed, 256);
        struct cursor cursor = cursor_over((struct bytes){.data = copy, .size = kept});
        size_t count = 0, intact = damage / size - 1;
        for (struct usdt_note note; usdt_note_next(&cursor, &note); count++) {
            assert_true(strlen(note.provider) + strlen(note.name) + strlen(note.arguments) < kept);
            if (count < intact) {
                assert_int_equal(note.address, count);
                assert_string_equal(note.name, "tick");
            }
        }
        assert_in_range(count, intact, 4);
    }
}

TEST(patterns_take_either_spelling_and_types)
{
    AUTO(arena_free) struct arena arena = {0};
    struct probe_pattern pattern;
    assert_succeeds(probe_pattern_parse("my__app:::job__*( int, strn name,ptr )", &arena, &pattern));
    assert_string_equal(pattern.glob, "my-app:job-*");
    assert_string_equal(pattern.provider, "my-app");
    assert_int_equal(pattern.types.count, 3);
    assert_int_equal(pattern.types.items[1], TYPE_COUNTED_STRING);
    assert_fails_with(probe_pattern_parse(":b", &arena, &pattern), "PROVIDER:NAME");
    assert_fails_with(probe_pattern_parse("a:b(int", &arena, &pattern), "must end");
    assert_fails_with(probe_pattern_parse("a:b(int,)", &arena, &pattern), "not a type");
    assert_fails_with(probe_pattern_parse("a:b(int,int,int,int,int,int,int,int,int,int,int,int,int)", &arena, &pattern),
                      "at most 12");
}

TEST(pattern_that_parses_means_the_same_when_parsed_again)
{
    static const char *const pieces[] = {"a", "a:", ":", "_", "-", "*", "(", ")", "int", "str", ",", " "};
    AUTO(arena_free) struct arena arena = {0};
    AUTO(buffer_free) struct buffer text = {0};
    uint64_t seed = 3, accepted = 0;
    for (int round = 0; round < 20000; round++) {
        random_text(&seed, pieces, COUNT_OF(pieces), &text);
        struct probe_pattern first, second;
        AUTO_POINTER(error_free) struct error *error = probe_pattern_parse(buffer_text(&text), &arena, &first);
        if (error)
            continue;
        accepted++;
        assert_succeeds(probe_pattern_parse(first.glob, &arena, &second));
        assert_string_equal(first.glob, second.glob);
    }
    assert_true(accepted > 100);
}

TEST(known_probe_with_other_arguments_is_not_decoded)
{
    AUTO(arena_free) struct arena arena = {0};
    assert_int_equal(probe_known_types("hotspot:method-compile-end", 9, &arena).count, 5);
    assert_int_equal(probe_known_types("hotspot:method-compile-end", 8, &arena).count, 0);
}

RUN_TESTS(CASE(operands_give_their_location), CASE(unknown_forms_are_unreadable_and_spare_their_neighbours),
          CASE(no_operand_reads_outside_the_registers), CASE(damaged_section_gives_the_notes_before_the_damage),
          CASE(patterns_take_either_spelling_and_types), CASE(pattern_that_parses_means_the_same_when_parsed_again),
          CASE(known_probe_with_other_arguments_is_not_decoded))
