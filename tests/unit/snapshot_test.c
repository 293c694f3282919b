#include "support.h"

#include "formats/perf_record.h"
#include "isa/isa.h"

enum { LEAF = 0x1100, STACK = 0x7000, RBP = 6, RSP = 7 };

/* This is a perf sample with an address and a chain, followed by three registers and 16 bytes of stack, half filled. */
enum { SAMPLE_TYPE = 1 | 1 << 5 | 1 << 12 | 1 << 13, REGISTER_MASK = 7 << 6, ABI_WORD = 4 };
static const uint64_t perf_sample[] = {9 | UINT64_C(2) << 32, LEAF, 1, LEAF, 2, STACK + 64, STACK, LEAF, 16, 5, 7, 8};
#define ONLY_COUNTER (UINT64_C(1) << PROGRAM_COUNTER)

static struct snapshot snapshot_from(const uint64_t *words, size_t size)
{
    const struct perf_layout layout = {.sample_type = SAMPLE_TYPE, .user_registers = REGISTER_MASK};
    struct perf_record record;
    assert_true(perf_record_parse_as((struct bytes){.data = (const uint8_t *)words, .size = size}, &layout, &record));
    struct snapshot snapshot = snapshot_of_sample(record.sample);
    perf_record_read_thread_state(&record, &layout, call_convention_find(isa_find("x86_64")), &snapshot);
    return snapshot;
}

TEST(bare_sample_gives_the_program_counter_of_user_code_only)
{
    struct snapshot user = snapshot_of_sample((struct sample){.address = LEAF, .mode = MODE_USER});
    assert_int_equal(user.registers.known, ONLY_COUNTER);
    assert_int_equal(user.registers.values[PROGRAM_COUNTER], LEAF);
    assert_int_equal(snapshot_of_sample((struct sample){.address = LEAF, .mode = MODE_KERNEL}).registers.known, 0);
}

TEST(perf_sample_gives_its_registers_and_the_filled_part_of_its_stack)
{
    struct snapshot snapshot = snapshot_from(perf_sample, sizeof perf_sample);
    assert_int_equal(snapshot.registers.known, ONLY_COUNTER | 1 << RBP | 1 << RSP);
    assert_int_equal(snapshot.registers.values[RBP], STACK + 64);
    assert_int_equal(snapshot.registers.values[RSP], STACK);
    assert_int_equal(snapshot.stack.size, 8);
    assert_int_equal(snapshot.stack.data[0], 5);
}

TEST(cut_or_32_bit_state_is_left_unknown)
{
    for (size_t size = ABI_WORD * sizeof(uint64_t); size < sizeof perf_sample; size++)
        assert_int_equal(snapshot_from(perf_sample, size).registers.known, ONLY_COUNTER);
    uint64_t narrow[COUNT_OF(perf_sample)];
    memcpy(narrow, perf_sample, sizeof narrow);
    narrow[ABI_WORD] = 1;
    assert_int_equal(snapshot_from(narrow, sizeof narrow).registers.known, ONLY_COUNTER);
}

RUN_TESTS(CASE(bare_sample_gives_the_program_counter_of_user_code_only),
          CASE(perf_sample_gives_its_registers_and_the_filled_part_of_its_stack),
          CASE(cut_or_32_bit_state_is_left_unknown))
