#include "support.h"

#include "recording/samples.h"

enum { MOST_SAMPLES = 64, HEAD_NUMBERS = 6, MOST_COLUMNS = 16, ROUNDS = 300 };
enum { TAG_TIME = 1, TAG_MODE, TAG_EXACT, TAG_ADDRESS, TAG_PERIOD, TAG_STACKS, TAG_UNKNOWN = 1000 };

struct stored_column {
    uint64_t tag;
    struct bytes values;
};

/* Random samples, and their block cut into the head and the columns. */
struct example {
    struct sample samples[MOST_SAMPLES];
    size_t count;
    struct stack_tree stacks;
    struct buffer block;
    struct bytes head;
    struct stored_column columns[MOST_COLUMNS];
    size_t column_count;
};

static void example_free(struct example *example)
{
    stack_tree_free(&example->stacks);
    buffer_free(&example->block);
}

static void encode_and_split(struct example *example)
{
    samples_encode(&example->block, example->samples, example->count, 1, &example->stacks);
    struct cursor cursor = cursor_over(buffer_bytes(&example->block));
    for (int i = 0; i < HEAD_NUMBERS; i++)
        cursor_varint(&cursor);
    example->head = (struct bytes){.data = cursor.data, .size = cursor.position};
    while (cursor_left(&cursor)) {
        struct stored_column *column = &example->columns[example->column_count++];
        column->tag = cursor_varint(&cursor);
        column->values = cursor_blob(&cursor);
    }
    assert_false(cursor.failed);
}

/* Its first sample has no field that is 0, so the block has every column. */
static struct example example_new(uint64_t *seed)
{
    struct example example = {.count = 1 + random_below(seed, MOST_SAMPLES)};
    uint64_t limit = random_below(seed, 2) ? 0 : 1000;
    for (size_t i = 0; i < example.count; i++) {
        struct sample *sample = &example.samples[i];
        *sample = (struct sample){.pid = 7, .tid = UINT32_MAX, .event = 3, .exact = i % 2 == 0};
        sample->time = random_below(seed, limit);
        sample->address = random_below(seed, limit);
        sample->period = random_below(seed, limit) | !i;
        sample->mode = (uint8_t)(i ? random_below(seed, 3) : MODE_KERNEL);
        uint32_t caller = stack_tree_add(&example.stacks, (struct caller){.address = random_below(seed, 5)});
        vector_push(&example.stacks.innermost, caller);
    }
    encode_and_split(&example);
    assert_int_equal(example.column_count, TAG_STACKS);
    return example;
}

static void assert_same_sample(const struct sample *a, const struct sample *b)
{
    assert_true(a->time == b->time && a->address == b->address && a->period == b->period);
    assert_true(a->pid == b->pid && a->tid == b->tid && a->event == b->event);
    assert_true(a->mode == b->mode && a->exact == b->exact);
}

/* Joins the example's columns as they now are. If the block decodes, it must give the example's samples. */
static bool decodes(const struct example *example)
{
    AUTO(buffer_free) struct buffer block = {0};
    buffer_add(&block, example->head.data, example->head.size);
    for (size_t i = 0; i < example->column_count; i++) {
        buffer_add_varint(&block, example->columns[i].tag);
        buffer_add_blob(&block, example->columns[i].values);
    }
    AUTO(vector_free) sample_vector read = {0};
    AUTO(stack_tree_free) struct stack_tree stacks = {0};
    /* The stacks of an earlier block must not show through. */
    vector_push(&stacks.innermost, 9);
    bool is_sound = samples_decode(buffer_bytes(&block), &read, &stacks);
    assert_int_equal(read.count, is_sound ? example->count : 0);
    for (size_t i = 0; i < read.count; i++)
        assert_same_sample(&read.items[i], &example->samples[i]);
    if (is_sound)
        assert_int_equal(stacks.innermost.count, example->stacks.innermost.count);
    for (size_t i = 0; is_sound && i < stacks.innermost.count; i++)
        assert_int_equal(stacks.innermost.items[i], example->stacks.innermost.items[i]);
    return is_sound;
}

static void shuffle_columns(struct example *example, uint64_t *seed)
{
    for (size_t left = example->column_count; left > 1; left--) {
        size_t chosen = random_below(seed, left);
        struct stored_column last = example->columns[left - 1];
        example->columns[left - 1] = example->columns[chosen];
        example->columns[chosen] = last;
    }
}

static void remove_column(struct example *example, uint64_t tag)
{
    for (size_t i = 0; i < example->column_count; i++)
        if (example->columns[i].tag == tag)
            example->columns[i] = example->columns[--example->column_count];
}

TEST(samples_read_back_equal_with_their_columns_in_any_order)
{
    for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
        AUTO(example_free) struct example example = example_new(&seed);
        assert_true(decodes(&example));
        shuffle_columns(&example, &seed);
        assert_true(decodes(&example));
    }
}

TEST(columns_of_a_later_release_are_skipped)
{
    for (uint64_t round = 0, seed = 2; round < ROUNDS; round++) {
        AUTO(example_free) struct example example = example_new(&seed);
        for (uint64_t i = 0; i < 3; i++) {
            struct bytes junk = {.data = example.block.data, .size = random_below(&seed, example.block.size)};
            example.columns[example.column_count++] =
                (struct stored_column){.tag = (uint64_t)TAG_UNKNOWN << 20 * i, .values = junk};
        }
        shuffle_columns(&example, &seed);
        assert_true(decodes(&example));
    }
}

TEST(an_absent_optional_column_reads_as_zeros)
{
    uint64_t seed = 3;
    AUTO(example_free) struct example example = example_new(&seed);
    remove_column(&example, TAG_EXACT);
    remove_column(&example, TAG_PERIOD);
    remove_column(&example, TAG_STACKS);
    example.stacks.innermost.count = 0;
    for (size_t i = 0; i < example.count; i++) {
        example.samples[i].exact = false;
        example.samples[i].period = 0;
    }
    assert_true(decodes(&example));
}

TEST(optional_columns_of_zeros_are_not_written)
{
    AUTO(example_free) struct example example = {.count = 2};
    encode_and_split(&example);
    assert_int_equal(example.column_count, 2);
    assert_true(example.columns[0].tag == TAG_TIME && example.columns[1].tag == TAG_ADDRESS);
    assert_true(decodes(&example));
}

TEST(a_block_without_times_or_addresses_is_refused)
{
    for (uint64_t round = 0, seed = 4; round < ROUNDS; round++) {
        AUTO(example_free) struct example example = example_new(&seed);
        remove_column(&example, round % 2 ? TAG_TIME : TAG_ADDRESS);
        assert_false(decodes(&example));
    }
}

TEST(a_repeated_column_is_refused)
{
    for (uint64_t round = 0, seed = 5; round < ROUNDS; round++) {
        AUTO(example_free) struct example example = example_new(&seed);
        example.columns[example.column_count++] = example.columns[round % TAG_STACKS];
        shuffle_columns(&example, &seed);
        assert_false(decodes(&example));
    }
}

TEST(a_column_that_is_a_byte_too_short_or_too_long_is_refused)
{
    for (uint64_t round = 0, seed = 6; round < ROUNDS; round++) {
        AUTO(example_free) struct example example = example_new(&seed);
        struct bytes *values = &example.columns[round % TAG_STACKS].values;
        AUTO(buffer_free) struct buffer longer = {0};
        buffer_add(&longer, values->data, values->size);
        buffer_add_byte(&longer, 0);
        values->size--;
        assert_false(decodes(&example));
        *values = buffer_bytes(&longer);
        assert_false(decodes(&example));
    }
}

/* In these blocks, pid 1, tid 2 and event 3 have one sample, in a time unit of 10. */
TEST(the_documented_layout_is_read_and_a_size_past_the_end_is_refused)
{
    AUTO(vector_free) sample_vector read = {0};
    assert_true(samples_decode(BYTES("\1\2\3\0\12\1"
                                     "\1\1\10"
                                     "\2\1\7"
                                     "\3\1\7"
                                     "\4\1\14"
                                     "\5\1\16"),
                               &read, NULL));
    assert_same_sample(
        read.items,
        &(struct sample){
            .pid = 1, .tid = 2, .event = 3, .time = 40, .mode = MODE_OTHER, .exact = true, .address = 6, .period = 7});
    assert_false(samples_decode(BYTES("\1\2\3\0\12\1\1\1\10\4\2\14"), &read, NULL));
    assert_false(samples_decode(BYTES("\1\2\3\0\12\1\1\1\10\4\1\14\77\2\0"), &read, NULL));
    assert_false(samples_decode(BYTES("\1\2\3\0\12\1\1\1\10\4\1\14\77"), &read, NULL));
}

TEST(a_block_of_version_1_is_still_read)
{
    /* Two samples have times, flags, addresses and periods, and then a tree of one caller. */
    const struct bytes block = BYTES("\1\2\3\12\2"
                                     "\10\2"
                                     "\5\0"
                                     "\14\4"
                                     "\16\1"
                                     "\1\0\22\2\1");
    AUTO(vector_free) sample_vector read = {0};
    AUTO(stack_tree_free) struct stack_tree stacks = {0};
    assert_true(samples_decode(block, &read, &stacks));
    assert_int_equal(read.count, 2);
    assert_same_sample(
        &read.items[0],
        &(struct sample){
            .pid = 1, .tid = 2, .event = 3, .time = 40, .mode = MODE_KERNEL, .exact = true, .address = 6, .period = 7});
    assert_same_sample(&read.items[1],
                       &(struct sample){.pid = 1, .tid = 2, .event = 3, .time = 50, .address = 2, .period = 6});
    assert_true(stacks.callers.count == 1 && stacks.callers.items[0].address == 9);
    assert_true(stacks.innermost.items[0] == 1 && stacks.innermost.items[1] == 0);
    assert_false(samples_decode((struct bytes){.data = block.data, .size = block.size - 1}, &read, &stacks));
}

RUN_TESTS(CASE(samples_read_back_equal_with_their_columns_in_any_order), CASE(columns_of_a_later_release_are_skipped),
          CASE(an_absent_optional_column_reads_as_zeros), CASE(optional_columns_of_zeros_are_not_written),
          CASE(a_block_without_times_or_addresses_is_refused), CASE(a_repeated_column_is_refused),
          CASE(a_column_that_is_a_byte_too_short_or_too_long_is_refused),
          CASE(the_documented_layout_is_read_and_a_size_past_the_end_is_refused),
          CASE(a_block_of_version_1_is_still_read))
