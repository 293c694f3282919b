#include "support.h"

#include "analyze/diff/diff_builder.h"
#include "base/file.h"

#include <unistd.h>

enum { RUN_COUNT = 3, HOT = 0x1000, COLD = 0x100000 };

/* Writes a recording of a hot loop beside some code without samples. The caller deletes the file and frees its path. */
static char *write_run(uint64_t samples, size_t cold_size)
{
    struct draft draft = draft_new(0);
    AUTO_FREE uint8_t *cold = memory_zeroed(cold_size, 1);
    /* The code is: dec %esi; jne back; ret. */
    draft_add_code(&draft, (struct code_record){.name = "hot", .address = HOT, .pid = 1},
                   BYTES("\xff\xce\x75\xfc\xc3"));
    draft_add_code(&draft, (struct code_record){.name = "cold", .address = COLD, .pid = 1},
                   (struct bytes){.data = cold, .size = cold_size});
    for (uint64_t time = 1; time <= samples; time++)
        draft_add_sample(&draft, 1, HOT + 2, time);
    AUTO(buffer_free) struct buffer file = draft_finish(&draft);
    char *path = string_copy("/tmp/hotasm-test-XXXXXX");
    AUTO_CLOSE int fd = mkstemp(path);
    assert_int_equal(file_write_all(fd, file.data, file.size), 0);
    return path;
}

/* With 3 MiB of code in each run, only a side's first run is kept whole, so the median is read again. */
TEST(median_run_is_compared_whether_it_was_kept_or_read_again)
{
    static const uint64_t samples[SIDE_COUNT][RUN_COUNT] = {{300, 100, 200}, {500, 400, 600}};
    static const size_t cold_sizes[] = {16, 3 << 20};
    for (size_t i = 0; i < COUNT_OF(cold_sizes); i++) {
        char *paths[SIDE_COUNT][RUN_COUNT + 1] = {0};
        struct diff_input inputs[SIDE_COUNT];
        for (int side = 0; side < SIDE_COUNT; side++) {
            for (size_t run = 0; run < RUN_COUNT; run++)
                paths[side][run] = write_run(samples[side][run], cold_sizes[i]);
            inputs[side] = (struct diff_input){.name = "runs", .paths = (const char *const *)paths[side]};
        }
        AUTO_POINTER(diff_builder_free) struct diff_builder *builder = NULL;
        struct error *error = diff_build(inputs, &(struct diff_options){.threshold = 10}, &builder);
        for (int side = 0; side < SIDE_COUNT; side++) {
            for (char **path = paths[side]; *path; path++) {
                unlink(*path);
                free(*path);
            }
        }
        assert_succeeds(error);
        const struct diff *diff = diff_builder_result(builder);
        assert_int_equal(diff->sides[BEFORE].samples, 600);
        assert_int_equal(samples_in(diff->sides[BEFORE].report, "hot"), 200);
        assert_int_equal(samples_in(diff->sides[AFTER].report, "hot"), 500);
        assert_int_equal(diff->regions.count, 1);
        assert_true(diff->regions.items->is_same && diff->regions.items->rows.count == 2);
    }
}

RUN_TESTS(CASE(median_run_is_compared_whether_it_was_kept_or_read_again))
