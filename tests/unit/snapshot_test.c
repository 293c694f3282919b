#include "support.h"

#include "collect/sample/stack_repair.h"
#include "formats/perf_record.h"

enum { CODE = 0x1000, LEAF = CODE + 0x100, AFTER_CALL = CODE + 5, OUTER = 0x5000, STACK = 0x7000 };

/* This is a perf sample with an address and a chain, followed by three registers and 16 bytes of stack, half filled. */
enum { SAMPLE_TYPE = 1 | 1 << 5, ABI_WORD = 4 };
static const uint64_t perf_sample[] = {
    9 | UINT64_C(2) << 32, LEAF, 1, LEAF, 2, STACK + 64, STACK, LEAF, 16, AFTER_CALL, 7, 8};

static struct snapshot snapshot_from(const uint64_t *words, size_t size)
{
    struct bytes bytes = {.data = (const uint8_t *)words, .size = size};
    struct perf_record record;
    assert_true(perf_record_parse(bytes, SAMPLE_TYPE, &record));
    struct snapshot snapshot = snapshot_of_sample(record.sample);
    perf_record_read_thread_state(&record, bytes, &snapshot);
    return snapshot;
}

TEST(bare_sample_gives_the_program_counter_of_user_code_only)
{
    struct snapshot user = snapshot_of_sample((struct sample){.address = LEAF, .mode = MODE_USER});
    assert_int_equal(user.known_registers, 1 << SNAPSHOT_PROGRAM_COUNTER);
    assert_int_equal(user.registers[SNAPSHOT_PROGRAM_COUNTER], LEAF);
    assert_int_equal(snapshot_of_sample((struct sample){.address = LEAF, .mode = MODE_KERNEL}).known_registers, 0);
}

TEST(perf_sample_gives_its_registers_and_the_filled_part_of_its_stack)
{
    struct snapshot snapshot = snapshot_from(perf_sample, sizeof perf_sample);
    assert_int_equal(snapshot.known_registers, (1 << SNAPSHOT_REGISTER_COUNT) - 1);
    assert_int_equal(snapshot.registers[SNAPSHOT_FRAME_POINTER], STACK + 64);
    assert_int_equal(snapshot.registers[SNAPSHOT_STACK_POINTER], STACK);
    uint64_t word;
    assert_true(snapshot_read_stack(&snapshot, STACK, &word));
    assert_int_equal(word, AFTER_CALL);
    assert_false(snapshot_read_stack(&snapshot, STACK + 1, &word));
    assert_false(snapshot_read_stack(&snapshot, STACK - 8, &word));
}

TEST(cut_or_32_bit_state_is_left_unknown)
{
    for (size_t size = ABI_WORD * sizeof(uint64_t); size < sizeof perf_sample; size++)
        assert_int_equal(snapshot_from(perf_sample, size).known_registers, 1 << SNAPSHOT_PROGRAM_COUNTER);
    uint64_t narrow[COUNT_OF(perf_sample)];
    memcpy(narrow, perf_sample, sizeof narrow);
    narrow[ABI_WORD] = 1;
    assert_int_equal(snapshot_from(narrow, sizeof narrow).known_registers, 1 << SNAPSHOT_PROGRAM_COUNTER);
}

/* The process has one page of code, in which "call LEAF" is at CODE and "ret" is at LEAF. */
static bool read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
    static const uint8_t call[] = {0xe8, LEAF - AFTER_CALL, 0, 0, 0};
    if (address != CODE)
        return false;
    memset(bytes, 0xcc, size);
    memcpy(bytes, call, sizeof call);
    ((uint8_t *)bytes)[LEAF - CODE] = 0xc3;
    return true;
}

TEST(repair_adds_the_caller_of_a_frameless_function_if_the_registers_are_known)
{
    static const uint64_t chain[] = {OUTER};
    AUTO(stack_repair_free) struct stack_repair repair = {.read_memory = read_memory};
    struct snapshot whole = snapshot_from(perf_sample, sizeof perf_sample);
    whole.sample.callers = chain;
    whole.sample.caller_count = 1;
    for (int missing = 0; missing < SNAPSHOT_REGISTER_COUNT; missing++) {
        struct snapshot partial = whole;
        partial.known_registers &= ~(UINT64_C(1) << missing);
        stack_repair_apply(&repair, &partial);
        assert_ptr_equal(partial.sample.callers, chain);
    }
    stack_repair_apply(&repair, &whole);
    assert_int_equal(whole.sample.caller_count, 2);
    assert_int_equal(whole.sample.callers[0], AFTER_CALL);
    assert_int_equal(whole.sample.callers[1], OUTER);
    assert_int_equal(repair.samples, 1);
}

RUN_TESTS(CASE(bare_sample_gives_the_program_counter_of_user_code_only),
          CASE(perf_sample_gives_its_registers_and_the_filled_part_of_its_stack),
          CASE(cut_or_32_bit_state_is_left_unknown),
          CASE(repair_adds_the_caller_of_a_frameless_function_if_the_registers_are_known))
