#include "support.h"

#include "view/view.h"

enum { AT = 0x10000 };

static struct report *report_on(const char *name, struct bytes code, uint64_t event_flags, const uint32_t *offsets,
                                size_t count)
{
    struct draft draft = draft_new(event_flags);
    draft_add_code(&draft, (struct code_record){.name = name, .address = AT, .pid = 1}, code);
    for (size_t i = 0; i < count; i++)
        draft_add_sample(&draft, 1, AT + offsets[i], i);
    struct report_options options = REPORT_DEFAULTS;
    options.threshold = 0;
    return report_from_draft(&draft, NULL, &options);
}

#define REPORT(code, flags, ...)                                                                                       \
    AUTO_POINTER(report_discard)                                                                                       \
    struct report *report =                                                                                            \
        report_on("m", code, flags, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

static const struct listed_instruction *listed_at(const struct report *report, uint32_t offset)
{
    vector_each (region, &report->listed)
        vector_each (listed, &(*region)->listing)
            if (listed->offset == offset)
                return listed;
    fail_msg("no instruction starts at %u", offset);
    abort();
}

/* 0: xor; 2: mov (%rdi),%eax; 4: add; 6: call; 11: dec; 13: jne 2; 15: ret */
#define LOOP BYTES("\x31\xc0\x8b\x07\x01\xc2\xe8\x00\x01\x00\x00\xff\xce\x75\xf3\xc3")

TEST(skid_moves_blame_to_the_previous_instruction_within_a_block)
{
    REPORT(LOOP, 0, 4);
    assert_int_equal(listed_at(report, 4)->samples->samples, 1);
    assert_int_equal(listed_at(report, 4)->blamed->samples, 0);
    assert_int_equal(listed_at(report, 2)->blamed->samples, 1);
    assert_false(listed_at(report, 4)->blame_is_uncertain);
}

TEST(blame_stays_and_is_uncertain_at_an_entry_a_jump_target_and_after_a_call)
{
    REPORT(LOOP, 0, 0, 2, 11);
    const uint32_t offsets[] = {0, 2, 11};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        assert_int_equal(listed_at(report, offsets[i])->blamed->samples, 1);
        assert_true(listed_at(report, offsets[i])->blame_is_uncertain);
    }
}

TEST(a_repeated_instruction_keeps_its_samples)
{
    /* 0: mov %rdx,%rcx; 3: rep stosb; 5: ret */
    REPORT(BYTES("\x48\x89\xd1\xf3\xaa\xc3"), 0, 3);
    assert_int_equal(listed_at(report, 3)->blamed->samples, 1);
    assert_false(listed_at(report, 3)->blame_is_uncertain);
}

TEST(blame_goes_past_padding)
{
    /* 0: mov (%rdi),%eax; 2: nop; 3: nop; 4: inc %eax; 6: ret */
    REPORT(BYTES("\x8b\x07\x90\x90\xff\xc0\xc3"), 0, 4);
    assert_int_equal(listed_at(report, 0)->blamed->samples, 1);
}

TEST(a_division_has_its_samples_although_a_guard_jumps_over_it)
{
    /* 0: cmp $-1,%ebx; 3: je 8; 5: cltd; 6: idiv %ebx; 8: mov %edx,%eax; 10: ret */
    REPORT(BYTES("\x83\xfb\xff\x74\x03\x99\xf7\xfb\x89\xd0\xc3"), 0, 6, 8, 8);
    assert_int_equal(listed_at(report, 6)->blamed->samples, 3);
    assert_int_equal(listed_at(report, 8)->samples->samples, 2);
    assert_false(listed_at(report, 8)->blame_is_uncertain);
}

TEST(samples_at_a_verified_entry_are_the_calls_and_not_the_paddings)
{
    /* 0: cmp %eax,%ebx; 2: nop; 3: push %rbp; 4: pop %rbp; 5: ret */
    struct draft draft = draft_new(0);
    draft_add_code(&draft, (struct code_record){.name = "m", .address = AT, .pid = 1, .entry_offset = 3},
                   BYTES("\x39\xc3\x90\x55\x5d\xc3"));
    draft_add_sample(&draft, 1, AT + 3, 1);
    AUTO_POINTER(report_discard) struct report *report = report_from_draft(&draft, NULL, NULL);
    assert_int_equal(listed_at(report, 3)->blamed->samples, 1);
    assert_int_equal(report->time_kinds[TIME_CALLS]->samples, 1);
    AUTO(buffer_free) struct buffer text = {0};
    text_render(report, &VIEW_DEFAULTS, &text);
    assert_contains(buffer_text(&text), "spent on the call to here");
}

/* Random bytes have jumps all over, so blame moves in every way that the layout allows. */
TEST(each_regions_blame_adds_up_to_its_samples)
{
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        static const char *const pieces[] = {"\x90",     "\x74\x04", "\x75\xf6", "\xf7\xfb",
                                             "\x8b\x07", "\xf3\xaa", "\xeb\x02"};
        AUTO(buffer_free) struct buffer code = {0};
        uint32_t offsets[40];
        for (size_t i = 0; i < COUNT_OF(offsets); i++) {
            offsets[i] = random_below(&seed, 3) && i ? offsets[i - 1] : (uint32_t)code.size;
            buffer_print(&code, pieces[random_below(&seed, COUNT_OF(pieces))]);
        }
        struct draft draft = draft_new(0);
        draft_add_code(&draft, (struct code_record){.name = "m", .address = AT, .pid = 1}, buffer_bytes(&code));
        for (size_t i = 0; i < COUNT_OF(offsets); i++)
            draft_add_sample(&draft, 1, AT + offsets[i], i);
        AUTO_POINTER(report_discard)
        struct report *report = report_from_draft(&draft, NULL, &(struct report_options){.loop = round % 2});
        vector_each (region, &report->listed) {
            uint64_t blamed = 0;
            vector_each (listed, &(*region)->listing)
                blamed += listed->blamed->samples;
            assert_int_equal(blamed, (*region)->tally->samples);
        }
    }
}

TEST(an_event_without_skid_is_not_corrected)
{
    REPORT(LOOP, EVENT_NO_SKID, 4);
    assert_int_equal(listed_at(report, 4)->blamed->samples, 1);
}

TEST(a_loop_is_one_region_even_if_one_instruction_has_all_its_samples)
{
    REPORT(LOOP, 0, 4);
    assert_true(report->listed.items[0]->is_loop);
    assert_int_equal(report->listed.items[0]->start, 2);
    assert_int_equal(report->listed.items[0]->end, 15);
}

TEST(a_loop_is_named_by_its_header_and_not_by_a_stray_sample_before_it)
{
    REPORT(LOOP, 0, 0, 4, 4);
    AUTO(buffer_free) struct buffer text = {0};
    text_render(report, &VIEW_DEFAULTS, &text);
    assert_contains(buffer_text(&text), "loop at +0x2");
    assert_contains(buffer_text(&text), "(%rdi),%eax  < 66.7% spent here");
}

TEST(a_slow_path_that_jumps_back_is_no_loop)
{
    /* 0: jne 5; 2: inc; 4: ret; 5: dec; 7: jmp 2 */
    REPORT(BYTES("\x75\x03\xff\xc0\xc3\xff\xc8\xeb\xf9"), 0, 4, 7);
    assert_false(report->listed.items[0]->is_loop);
}

TEST(decoding_falls_back_into_step_after_data)
{
    /* The two bytes of data would swallow the next eight as a constant. */
    REPORT(BYTES("\xeb\x02\x48\xb8\xff\xc0\xff\xc0\xff\xc0\xff\xc0\xff\xc0\xc3"), 0, 12);
    assert_string_equal(listed_at(report, 2)->mnemonic, ".byte");
    assert_string_equal(listed_at(report, 4)->mnemonic, "inc");
}

static void assert_conserved(const struct report *report, uint64_t total)
{
    const row_table *const tables[] = {&report->origins, &report->methods, &report->compilations, &report->innermost,
                                       &report->lines};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        uint64_t sum = 0;
        vector_each (row, tables[i])
            sum += row->tally->samples;
        assert_int_equal(sum, total);
    }
    vector_each (region, &report->listed) {
        uint64_t samples = 0, blamed = 0;
        vector_each (listed, &(*region)->listing) {
            samples += listed->samples->samples;
            blamed += listed->blamed->samples;
        }
        assert_int_equal(samples, (*region)->tally->samples);
        assert_int_equal(blamed, samples);
        total -= samples;
    }
    assert_int_equal(total, 0);
}

static size_t render(const struct report *report, struct view_options options, struct buffer *out)
{
    text_render(report, &options, out);
    size_t lines = 0;
    for (size_t i = 0, start = 0; i < out->size; i++) {
        assert_true(out->data[i] == '\n' || (out->data[i] >= ' ' && out->data[i] < 0x7f));
        assert_true(i - start <= 120);
        lines += out->data[i] == '\n';
        start = out->data[i] == '\n' ? i + 1 : start;
    }
    return lines;
}

TEST(totals_are_conserved_for_any_bytes_and_any_samples)
{
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        uint8_t code[2000];
        uint32_t offsets[40];
        size_t size = 1 + random_below(&seed, sizeof code), count = 1 + random_below(&seed, COUNT_OF(offsets));
        for (size_t i = 0; i < size; i++)
            code[i] = (uint8_t)(random_below(&seed, 4) ? random_below(&seed, 256) : 0x75);
        for (size_t i = 0; i < count; i++)
            offsets[i] = (uint32_t)random_below(&seed, size + 20);
        AUTO_POINTER(report_discard)
        struct report *report = report_on("m", (struct bytes){.data = code, .size = size}, 0, offsets, count);
        assert_conserved(report, count);
        AUTO(buffer_free) struct buffer text = {0};
        render(report, (struct view_options){.max_lines = 30, .outer_jumps = true}, &text);
    }
}

TEST(a_huge_region_is_folded_and_keeps_its_hottest_instruction)
{
    enum { SIZE = 20000 };
    static uint8_t code[SIZE];
    static uint32_t offsets[SIZE / 10 + 500];
    memset(code, 0x50, sizeof code);
    code[12345] = 0x99;
    for (uint32_t i = 0; i < COUNT_OF(offsets); i++)
        offsets[i] = i < SIZE / 10 ? i * 10 : 12345;
    AUTO_POINTER(report_discard)
    struct report *report = report_on("m", (struct bytes){.data = code, .size = SIZE}, 0, offsets, COUNT_OF(offsets));
    AUTO(buffer_free) struct buffer text = {0};
    assert_int_equal(report->listed.count, 1);
    assert_in_range(render(report, VIEW_DEFAULTS, &text), 400, 900);
    assert_contains(buffer_text(&text), "20.0%  +0x3039  cltd");
    assert_contains(buffer_text(&text), "instructions folded");
}

TEST(a_hostile_name_stays_text_in_each_view)
{
    AUTO(buffer_free) struct buffer name = {0};
    for (int i = 0; i < 40; i++)
        buffer_print(&name, "\033[2J\"\n\xff%s");
    AUTO_POINTER(report_discard)
    struct report *report = report_on(buffer_text(&name), LOOP, 0, (const uint32_t[]){4}, 1);
    AUTO(buffer_free) struct buffer text = {0};
    AUTO(buffer_free) struct buffer json = {0};
    render(report, VIEW_DEFAULTS, &text);
    json_render(report, &VIEW_DEFAULTS, &json);
    assert_contains(buffer_text(&json), "\"\\u001b[2J\\\"\\u000a\\ufffd%s");
}

RUN_TESTS(CASE(a_loop_is_named_by_its_header_and_not_by_a_stray_sample_before_it),
          CASE(skid_moves_blame_to_the_previous_instruction_within_a_block),
          CASE(blame_stays_and_is_uncertain_at_an_entry_a_jump_target_and_after_a_call),
          CASE(a_repeated_instruction_keeps_its_samples), CASE(blame_goes_past_padding),
          CASE(a_division_has_its_samples_although_a_guard_jumps_over_it),
          CASE(samples_at_a_verified_entry_are_the_calls_and_not_the_paddings),
          CASE(each_regions_blame_adds_up_to_its_samples), CASE(an_event_without_skid_is_not_corrected),
          CASE(a_loop_is_one_region_even_if_one_instruction_has_all_its_samples),
          CASE(a_slow_path_that_jumps_back_is_no_loop), CASE(decoding_falls_back_into_step_after_data),
          CASE(totals_are_conserved_for_any_bytes_and_any_samples),
          CASE(a_huge_region_is_folded_and_keeps_its_hottest_instruction), CASE(a_hostile_name_stays_text_in_each_view))
