/* The forms that HotSpot's idioms take only on AArch64. tests/arm scores the notes on what real JVMs compile. */
#include "support.h"

#include "recording/references.h"

enum { START = 0x10000, STUB = START + 0x1000, RUNTIME = START + 0x2000, WORD_LIMIT = 16 };

struct noted_word {
    uint32_t word;
    note_set kinds;
};

/* `runtime` is the name of what the code calls at RUNTIME. */
static void assert_notes(const struct noted_word *code, size_t count, const char *runtime)
{
    uint32_t words[WORD_LIMIT];
    for (size_t i = 0; i < count; i++)
        words[i] = code[i].word;
    struct bytes bytes = {.data = (const uint8_t *)words, .size = count * sizeof *words};
    AUTO(buffer_free) struct buffer references = {0};
    references_add(&references, STUB, "zero_blocks");
    references_add(&references, RUNTIME, runtime);
    struct draft draft = draft_new(0);
    writer_add_property(draft.writer, "architecture", "aarch64");
    uint64_t id = draft_add_code(
        &draft, (struct code_record){.name = "A::f", .producer_name = "c2", .address = START, .pid = 1, .time = 1},
        bytes);
    writer_add(draft.writer,
               &(struct record){.type = RECORD_CODE_BYTES,
                                .code_bytes = {.code = id, .bytes = bytes, .references = buffer_bytes(&references)}});
    for (size_t i = 0; i < count; i++)
        draft_add_sample(&draft, 1, START + i * sizeof *words, 2);
    AUTO_POINTER(report_discard) struct report *report = report_from_draft(&draft, NULL, NULL);
    assert_int_equal(report->listed.items[0]->listing.count, count);
    for (size_t i = 0; i < count; i++) {
        note_set found = report->listed.items[0]->listing.items[i].note_kinds;
        if (found != code[i].kinds)
            fail_msg("instruction %zu has the kinds %#lx, not %#lx", i, (unsigned long)found,
                     (unsigned long)code[i].kinds);
    }
}

TEST(allocation_goes_on_past_the_stub_that_clears_and_leaves_out_padding)
{
    static const struct noted_word code[] = {
        {0xf9408780, NOTE_BIT(NOTE_ALLOCATION)},                       /* ldr x0, [x28, #0x108] */
        {0x9110000b, NOTE_BIT(NOTE_ALLOCATION)},                       /* add x11, x0, #0x400 */
        {0xf9408f8c, NOTE_BIT(NOTE_ALLOCATION)},                       /* ldr x12, [x28, #0x118] */
        {0xeb0c017f, NOTE_BIT(NOTE_ALLOCATION)},                       /* cmp x11, x12 */
        {0x540000a2, NOTE_BIT(NOTE_ALLOCATION)},                       /* b.hs 2f */
        {0xf900878b, NOTE_BIT(NOTE_ALLOCATION)},                       /* str x11, [x28, #0x108] */
        {0x940003fa, NOTE_BIT(NOTE_ALLOCATION) | NOTE_BIT(NOTE_CALL)}, /* bl stub */
        {0xa8817d5f, NOTE_BIT(NOTE_ALLOCATION)},                       /* stp xzr, xzr, [x10], #0x10 */
        {0xd65f03c0, 0},                                               /* 1: ret */
        {0x940007f7, NOTE_BIT(NOTE_ALLOCATION) | NOTE_BIT(NOTE_CALL)}, /* 2: bl runtime */
        {0xf2803b1f, 0},                                               /* movk xzr, #0x1d8 */
        {0x17fffffd, NOTE_BIT(NOTE_ALLOCATION)},                       /* b 1b */
    };
    assert_notes(code, COUNT_OF(code), "_new_array_Java");
}

TEST(unlocking_starts_at_its_slot_on_the_stack)
{
    static const struct noted_word code[] = {
        {0x11000463, 0},                                              /* add w3, w3, #1 */
        {0x910003ec, NOTE_BIT(NOTE_MONITOR)},                         /* mov x12, sp */
        {0xf940018a, NOTE_BIT(NOTE_MONITOR)},                         /* ldr x10, [x12] */
        {0xeb1f015f, NOTE_BIT(NOTE_MONITOR)},                         /* cmp x10, xzr */
        {0x54000060, NOTE_BIT(NOTE_MONITOR)},                         /* b.eq 1f */
        {0xc8abfc2a, NOTE_BIT(NOTE_MONITOR) | NOTE_BIT(NOTE_ATOMIC)}, /* casl x11, x10, [x1] */
        {0xeb0c017f, NOTE_BIT(NOTE_MONITOR)},                         /* cmp x11, x12 */
        {0x54000041, NOTE_BIT(NOTE_MONITOR)},                         /* 1: b.ne 3f */
        {0xd65f03c0, 0},                                              /* 2: ret */
        {0x940007f7, NOTE_BIT(NOTE_MONITOR) | NOTE_BIT(NOTE_CALL)},   /* 3: bl runtime */
        {0x17fffffe, NOTE_BIT(NOTE_MONITOR)},                         /* b 2b */
    };
    assert_notes(code, COUNT_OF(code), "SharedRuntime::complete_monitor_unlocking_C");
}

TEST(unlocking_starts_at_the_top_of_the_lock_stack)
{
    static const struct noted_word code[] = {
        {0x11000463, 0},                                              /* add w3, w3, #1 */
        {0xb947eb8b, NOTE_BIT(NOTE_MONITOR)},                         /* ldr w11, [x28, #0x7e8] */
        {0x5100216b, NOTE_BIT(NOTE_MONITOR)},                         /* sub w11, w11, #8 */
        {0xf86b6b8c, NOTE_BIT(NOTE_MONITOR)},                         /* ldr x12, [x28, x11] */
        {0xeb0c003f, NOTE_BIT(NOTE_MONITOR)},                         /* cmp x1, x12 */
        {0x54000060, NOTE_BIT(NOTE_MONITOR)},                         /* b.eq 1f */
        {0xc8abfc2a, NOTE_BIT(NOTE_MONITOR) | NOTE_BIT(NOTE_ATOMIC)}, /* casl x11, x10, [x1] */
        {0xeb0c017f, NOTE_BIT(NOTE_MONITOR)},                         /* cmp x11, x12 */
        {0x54000041, NOTE_BIT(NOTE_MONITOR)},                         /* 1: b.ne 3f */
        {0xd65f03c0, 0},                                              /* 2: ret */
        {0x940007f6, NOTE_BIT(NOTE_MONITOR) | NOTE_BIT(NOTE_CALL)},   /* 3: bl runtime */
        {0x17fffffe, NOTE_BIT(NOTE_MONITOR)},                         /* b 2b */
    };
    assert_notes(code, COUNT_OF(code), "SharedRuntime::complete_monitor_unlocking_C");
}

TEST(a_release_store_is_a_fence)
{
    static const struct noted_word code[] = {
        {0x889ffd42, NOTE_BIT(NOTE_FENCE)}, /* stlr w2, [x10] */
        {0x88dffd42, 0},                    /* ldar w2, [x10] */
        {0xd65f03c0, 0},                    /* ret */
    };
    assert_notes(code, COUNT_OF(code), "");
}

TEST(a_value_is_followed_through_the_second_half_of_a_pair)
{
    static const struct noted_word code[] = {
        {0xf941a78a, NOTE_BIT(NOTE_SAFEPOINT_POLL)}, /* ldr x10, [x28, #0x348] */
        {0xa9002be2, NOTE_BIT(NOTE_SPILL)},          /* stp x2, x10, [sp] */
        {0xa94033e3, NOTE_BIT(NOTE_SPILL)},          /* ldp x3, x12, [sp] */
        {0xb940019f, NOTE_BIT(NOTE_SAFEPOINT_POLL)}, /* ldr wzr, [x12] */
        {0xd65f03c0, 0},                             /* ret */
    };
    assert_notes(code, COUNT_OF(code), "");
}

TEST(a_value_is_followed_through_a_shift_by_nothing)
{
    static const struct noted_word code[] = {
        {0xf941a78a, NOTE_BIT(NOTE_SAFEPOINT_POLL)}, /* ldr x10, [x28, #0x348] */
        {0xd340fd4c, 0},                             /* lsr x12, x10, #0 */
        {0xb940019f, NOTE_BIT(NOTE_SAFEPOINT_POLL)}, /* ldr wzr, [x12] */
        {0xd65f03c0, 0},                             /* ret */
    };
    assert_notes(code, COUNT_OF(code), "");
}

TEST(the_second_half_of_a_pair_replaces_what_its_slot_held)
{
    static const struct noted_word code[] = {
        {0xf941a78a, 0},                    /* ldr x10, [x28, #0x348] */
        {0xf90007ea, NOTE_BIT(NOTE_SPILL)}, /* str x10, [sp, #8] */
        {0xa9000fe2, NOTE_BIT(NOTE_SPILL)}, /* stp x2, x3, [sp] */
        {0xf94007ec, NOTE_BIT(NOTE_SPILL)}, /* ldr x12, [sp, #8] */
        {0xb940019f, 0},                    /* ldr wzr, [x12] */
        {0xd65f03c0, 0},                    /* ret */
    };
    assert_notes(code, COUNT_OF(code), "");
}

RUN_TESTS(CASE(allocation_goes_on_past_the_stub_that_clears_and_leaves_out_padding),
          CASE(unlocking_starts_at_its_slot_on_the_stack), CASE(unlocking_starts_at_the_top_of_the_lock_stack),
          CASE(a_release_store_is_a_fence), CASE(a_value_is_followed_through_the_second_half_of_a_pair),
          CASE(a_value_is_followed_through_a_shift_by_nothing),
          CASE(the_second_half_of_a_pair_replaces_what_its_slot_held))
