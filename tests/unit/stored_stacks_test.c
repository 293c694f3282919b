#include "support.h"

#include "formats/perf_record.h"

enum { SAMPLES = 300, DEEPEST = 12 };

static void assert_same_stack(const struct stack_tree *tree, uint32_t number, const struct sample *written)
{
    for (uint32_t i = 0; i < written->caller_count; i++) {
        assert_int_not_equal(number, 0);
        const struct caller *read = &tree->callers.items[number - 1];
        assert_int_equal(read->address, written->callers[i]);
        assert_int_equal(read->kind, sample_caller(written, i).kind);
        number = read->outer;
    }
    assert_int_equal(number, 0);
}

/* Each sample's time is its index. Returns how many callers were stored. */
static size_t check_round_trip(const struct sample *written, size_t count)
{
    struct draft draft = draft_new(0);
    for (size_t i = 0; i < count; i++)
        writer_add_sample(draft.writer, &written[i]);
    AUTO(buffer_free) struct buffer file = draft_finish(&draft);
    AUTO_POINTER(reader_free) struct reader *reader = NULL;
    assert_succeeds(reader_open_bytes(buffer_bytes(&file), "draft", &reader));
    AUTO(vector_free) sample_vector read = {0};
    AUTO(stack_tree_free) struct stack_tree tree = {0};
    size_t seen = 0, stored = 0;
    for (struct record record; reader_next(reader, &record);) {
        if (record.type != RECORD_SAMPLES)
            continue;
        assert_true(samples_decode(record.samples, &read, &tree));
        for (size_t i = 0; i < read.count; i++)
            assert_same_stack(&tree, tree.innermost.count ? tree.innermost.items[i] : 0, &written[read.items[i].time]);
        seen += read.count;
        stored += tree.callers.count;
    }
    assert_int_equal(seen, count);
    return stored;
}

TEST(stacks_read_back_equal)
{
    static uint64_t callers[SAMPLES][DEEPEST];
    static struct sample written[SAMPLES];
    for (uint64_t round = 1, seed = 1; round <= 20; round++) {
        for (size_t i = 0; i < SAMPLES; i++) {
            bool has_stack = random_below(&seed, 4);
            uint32_t count = has_stack ? (uint32_t)random_below(&seed, DEEPEST + 1) : 0;
            uint8_t mode = (uint8_t)random_below(&seed, 2);
            for (size_t j = 0; j < count; j++)
                callers[i][j] = random_below(&seed, round % 2 ? 0 : 3);
            written[i] = (struct sample){.time = i,
                                         .tid = (uint32_t)random_below(&seed, 3),
                                         .mode = mode,
                                         .callers = has_stack ? callers[i] : NULL,
                                         .caller_count = count,
                                         .kernel_caller_count = mode ? (uint32_t)random_below(&seed, count + 1) : 0};
        }
        check_round_trip(written, SAMPLES);
    }
}

TEST(stacks_share_their_outer_callers)
{
    const uint64_t first[] = {3, 2, 1}, second[] = {4, 2, 1};
    const struct sample written[] = {{.time = 0, .callers = first, .caller_count = 3},
                                     {.time = 1, .callers = second, .caller_count = 3},
                                     {.time = 2, .callers = first, .caller_count = 3}};
    assert_int_equal(check_round_trip(written, COUNT_OF(written)), 4);
}

TEST(tree_with_a_caller_that_is_not_there_is_malformed)
{
    const struct bytes trees[] = {BYTES("\x01\x04\x02\x02"), BYTES("\x01\x00\x02\x04"), BYTES("\x01\x03\x02\x02")};
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        AUTO(stack_tree_free) struct stack_tree tree = {0};
        struct cursor cursor = cursor_over(trees[i]);
        stack_tree_decode(&cursor, 1, &tree);
        assert_true(cursor.failed && !tree.callers.count);
    }
}

TEST(perf_chain_loses_its_markers_and_the_sampled_address)
{
    enum { IP_AND_CHAIN = 1 | 1 << 5, KERNEL = 1, USER = 2 };
    for (uint64_t mode = KERNEL; mode <= USER; mode++) {
        const uint64_t words[] = {9 | mode << 32, 0x10,           7,    (uint64_t)-128, 0x10,
                                  0x11,           (uint64_t)-512, 0x20, 0x21,           0x22};
        struct perf_record record;
        AUTO(vector_free) address_vector storage = {0};
        assert_false(perf_record_parse((struct bytes){.data = (const uint8_t *)words, .size = sizeof words - 8},
                                       IP_AND_CHAIN, &record));
        assert_true(perf_record_parse((struct bytes){.data = (const uint8_t *)words, .size = sizeof words},
                                      IP_AND_CHAIN, &record));
        perf_record_read_callers(&record, &storage);
        const uint64_t from_kernel[] = {0x11, 0x20, 0x21, 0x22};
        size_t skipped = mode == KERNEL ? 0 : 2;
        assert_int_equal(record.sample.caller_count, 4 - skipped);
        assert_int_equal(record.sample.kernel_caller_count, mode == KERNEL);
        assert_memory_equal(record.sample.callers, from_kernel + skipped, 8 * (4 - skipped));
    }
}

RUN_TESTS(CASE(stacks_read_back_equal), CASE(stacks_share_their_outer_callers),
          CASE(tree_with_a_caller_that_is_not_there_is_malformed),
          CASE(perf_chain_loses_its_markers_and_the_sampled_address))
