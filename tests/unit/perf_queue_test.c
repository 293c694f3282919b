#include "support.h"

#include "formats/perf_queue.h"
#include "formats/perf_record.h"

enum { RECORD_COUNT = 2000, LONGEST_RECORD = 40 };

/* A test record's tag is its number, which also decides its size and its bytes. */
static void add_record(struct perf_queue *queue, uint32_t number, uint64_t time)
{
    uint8_t bytes[LONGEST_RECORD];
    memset(bytes, (uint8_t)number, sizeof bytes);
    perf_queue_add(queue, (struct bytes){.data = bytes, .size = 1 + number % LONGEST_RECORD}, number, time);
}

struct delivery {
    uint64_t count, last_time;
    uint32_t last_number;
};

static void check_order(void *context, struct bytes record, uint32_t number, uint64_t time)
{
    struct delivery *delivery = context;
    assert_int_equal(record.size, 1 + number % LONGEST_RECORD);
    for (size_t i = 0; i < record.size; i++)
        assert_int_equal(record.data[i], (uint8_t)number);
    assert_true(!delivery->count || time > delivery->last_time ||
                (time == delivery->last_time && number > delivery->last_number));
    *delivery = (struct delivery){.count = delivery->count + 1, .last_time = time, .last_number = number};
}

TEST(records_come_out_once_by_time_and_then_by_arrival)
{
    for (uint64_t round = 0, seed = 1; round < 20; round++) {
        AUTO(perf_queue_free) struct perf_queue queue = {0};
        struct delivery delivery = {0};
        uint64_t horizon = 0, times[RECORD_COUNT];
        for (uint32_t number = 0; number < RECORD_COUNT; number++) {
            times[number] = horizon + 1 + random_below(&seed, 30);
            add_record(&queue, number, times[number]);
            if (random_below(&seed, 25))
                continue;
            horizon += random_below(&seed, 15);
            perf_queue_deliver_until(&queue, horizon, check_order, &delivery);
            uint64_t due = 0;
            for (uint32_t i = 0; i <= number; i++)
                due += times[i] <= horizon;
            assert_int_equal(delivery.count, due);
        }
        perf_queue_deliver_until(&queue, UINT64_MAX, check_order, &delivery);
        assert_int_equal(delivery.count, RECORD_COUNT);
        assert_int_equal(queue.bytes.size, 0);
    }
}

TEST(older_half_is_chosen_by_time_and_not_by_arrival)
{
    AUTO(perf_queue_free) struct perf_queue queue = {0};
    struct delivery delivery = {0};
    for (uint32_t number = 0; number < 10; number++)
        add_record(&queue, number, 10 - number);
    perf_queue_deliver_older_half(&queue, check_order, &delivery);
    assert_int_equal(delivery.count, 5);
    assert_int_equal(delivery.last_time, 5);
}

TEST(ring_is_split_by_size_and_an_impossible_size_takes_the_rest)
{
    struct cursor records = cursor_over(BYTES("\0\0\0\0\0\0\x0a\0yz"
                                              "\0\0\0\0\0\0\x08\0"
                                              "\0\0\0\0\0\0\x02\0xyz"));
    assert_int_equal(perf_record_take(&records).size, 10);
    assert_int_equal(perf_record_take(&records).size, 8);
    assert_int_equal(perf_record_take(&records).size, 11);
    assert_int_equal(cursor_left(&records), 0);
}

RUN_TESTS(CASE(records_come_out_once_by_time_and_then_by_arrival),
          CASE(older_half_is_chosen_by_time_and_not_by_arrival),
          CASE(ring_is_split_by_size_and_an_impossible_size_takes_the_rest))
