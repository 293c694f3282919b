#include "support.h"

#include "base/file.h"
#include "base/text.h"
#include "recording/container.h"
#include "recording/line_table.h"

#include <unistd.h>

enum { FRAMES = 8, SAMPLES_PER_FRAME = 50, TOTAL = FRAMES * SAMPLES_PER_FRAME };

/* Each frame has a method of its own, and that method's samples. */
static struct buffer recording_of_several_frames(size_t *frame_ends)
{
    struct draft draft = draft_new(0);
    for (uint64_t frame = 0; frame < FRAMES; frame++) {
        const char name[] = {(char)('a' + frame), 0};
        draft_add_code(&draft, (struct code_record){.name = name, .address = 0x1000 * (frame + 1), .pid = 1},
                       BYTES("\x90\x90\xc3"));
        for (uint64_t i = 0; i < SAMPLES_PER_FRAME; i++)
            draft_add_sample(&draft, 1, 0x1000 * (frame + 1) + i % 3, 1000 * frame + i);
        assert_succeeds(writer_flush(draft.writer));
        frame_ends[frame] = writer_file_size(draft.writer);
    }
    return draft_finish(&draft);
}

static uint64_t total_of(const struct report *report)
{
    return report->event_count ? report->profile->events.items->total.samples : 0;
}

static uint64_t count_records(struct reader *reader)
{
    uint64_t count = 0;
    for (struct record record; reader_next(reader, &record);)
        count++;
    return count;
}

TEST(a_file_is_read_past_junk_of_any_length_and_only_as_far_as_it_went_when_opened)
{
    size_t frame_ends[FRAMES];
    AUTO(buffer_free) struct buffer whole = recording_of_several_frames(frame_ends);
    AUTO_POINTER(reader_free) struct reader *intact = NULL;
    assert_succeeds(reader_open_bytes(buffer_bytes(&whole), "intact", &intact));
    uint64_t records = count_records(intact);
    static const uint8_t junk[4200];
    for (size_t size = 4000; size <= sizeof junk; size++) {
        char path[] = "/tmp/hotasm-test-XXXXXX";
        AUTO_CLOSE int fd = mkstemp(path);
        assert_int_equal(file_write_all(fd, whole.data, frame_ends[2]), 0);
        assert_int_equal(file_write_all(fd, junk, size), 0);
        assert_int_equal(file_write_all(fd, whole.data + frame_ends[2], whole.size - frame_ends[2]), 0);
        AUTO_POINTER(reader_free) struct reader *reader = NULL;
        assert_succeeds(reader_open(path, &reader));
        unlink(path);
        assert_int_equal(file_write_all(fd, junk, size), 0);
        assert_int_equal(count_records(reader), records);
        assert_int_equal(reader_health(reader).damaged_frames, 1);
    }
}

TEST(every_record_type_reads_back_equal)
{
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        /* These small bytes make a sound number, string or blob in any field, often enough. */
        uint8_t input[66] = {(uint8_t)(1 + round % (RECORD_TYPE_COUNT - 1)), 64};
        for (size_t i = 2; i < sizeof input; i++)
            input[i] = (uint8_t)random_below(&seed, i < 40 ? 3 : 1);
        struct record first, second;
        struct cursor cursor = cursor_over((struct bytes){.data = input, .size = sizeof input});
        assert_int_equal(record_decode(&cursor, &first), RECORD_DECODED);
        AUTO(buffer_free) struct buffer written = {0};
        record_encode(&written, &first);
        assert_memory_equal(written.data + 2, input + 2, written.size - 2);
        cursor = cursor_over(buffer_bytes(&written));
        assert_int_equal(record_decode(&cursor, &second), RECORD_DECODED);
        assert_int_equal(second.type, first.type);
    }
}

TEST(records_of_other_releases_are_read_as_far_as_they_are_known)
{
    struct record record;
    struct cursor cursor = cursor_over(BYTES("\x7f\x02zz"
                                             "\x05\x04\x09\x07zz"
                                             "\x05\x01\x09"));
    assert_int_equal(record_decode(&cursor, &record), RECORD_SKIPPED);
    assert_int_equal(record_decode(&cursor, &record), RECORD_DECODED);
    assert_int_equal(record.exec.pid, 7);
    assert_int_equal(record_decode(&cursor, &record), RECORD_DECODED);
    assert_int_equal(record.exec.pid, 0);
}

static bool chain_decodes(uint32_t depth)
{
    AUTO(line_table_free) struct line_table written = {0};
    AUTO(line_table_free) struct line_table read = {0};
    AUTO(buffer_free) struct buffer encoded = {0};
    vector_push(&written.methods, {.name = "m", .signature = "()V", .file = "M.java"});
    for (uint32_t i = 0; i < depth; i++)
        vector_push(&written.frames,
                    {.caller = i ? i - 1 : NO_FRAME, .method = 0, .line = i + 1, .bci = (int32_t)i - 1});
    line_table_add_range(&written, 4, depth - 1);
    line_table_add_range(&written, 9, NO_FRAME);
    line_table_encode(&encoded, &written);
    if (!line_table_decode(buffer_bytes(&encoded), &read))
        return false;
    assert_memory_equal(read.frames.items, written.frames.items, depth * sizeof *read.frames.items);
    assert_int_equal(line_table_frame_at(&read, 3), NO_FRAME);
    assert_int_equal(line_table_frame_at(&read, 8), depth - 1);
    assert_int_equal(line_table_frame_at(&read, 9), NO_FRAME);
    return true;
}

TEST(line_tables_read_back_equal_up_to_the_depth_limit)
{
    assert_true(chain_decodes(1));
    assert_true(chain_decodes(INLINE_DEPTH_LIMIT));
    assert_false(chain_decodes(INLINE_DEPTH_LIMIT + 1));
}

TEST(random_line_tables_read_back_equal)
{
    enum { CODE_SIZE = 5000 };
    for (uint64_t round = 0, seed = 4; round < 200; round++) {
        AUTO(line_table_free) struct line_table written = {0}, read = {0};
        vector_push(&written.methods, {.name = "a"});
        vector_push(&written.methods, {.name = "b", .signature = "()V", .file = "B.java"});
        uint32_t count = 1 + (uint32_t)random_below(&seed, 300);
        for (uint32_t i = 0; i < count; i++) {
            struct line_frame frame = {.caller = (uint32_t)random_below(&seed, i + 1) - 1, .method = i % 2};
            frame.line = (uint32_t)random_below(&seed, 100000);
            frame.bci = (int32_t)random_below(&seed, 300) - 1;
            frame.bytecode = random_below(&seed, 3) ? NULL : "getfield";
            frame.detail = frame.bytecode && i % 2 ? "B.field" : NULL;
            vector_push(&written.frames, frame);
        }
        for (uint32_t offset = 0; offset < CODE_SIZE; offset += (uint32_t)random_below(&seed, 200))
            line_table_add_range(&written, offset, (uint32_t)random_below(&seed, count + 1) - 1);
        vector_push(&written.faults, {.offset = count, .handler = CODE_SIZE - count});
        AUTO(buffer_free) struct buffer encoded = {0};
        line_table_encode(&encoded, &written);
        assert_true(line_table_decode(buffer_bytes(&encoded), &read));
        assert_true(read.frames.count == count && read.ranges.count == written.ranges.count && read.faults.count == 1);
        assert_string_equal(read.methods.items[1].file, "B.java");
        assert_memory_equal(read.ranges.items, written.ranges.items, read.ranges.count * sizeof *read.ranges.items);
        assert_memory_equal(read.faults.items, written.faults.items, sizeof *read.faults.items);
        for (uint32_t i = 0; i < count; i++) {
            const struct line_frame *a = &read.frames.items[i], *b = &written.frames.items[i];
            assert_true(a->caller == b->caller && a->method == b->method && a->line == b->line && a->bci == b->bci);
            assert_true(text_equal(a->bytecode, b->bytecode) && text_equal(a->detail, b->detail));
        }
    }
}

TEST(producers_are_told_by_the_names_that_recordings_hold)
{
    for (int producer = PRODUCER_JIT; producer < PRODUCER_COUNT; producer++)
        assert_int_equal(code_producer_named(code_producer_name((enum code_producer)producer)), producer);
    assert_int_equal(code_producer_named("c2"), PRODUCER_C2);
    assert_int_equal(code_producer_named("libc.so.6"), PRODUCER_OTHER);
    assert_int_equal(code_producer_named(NULL), PRODUCER_NONE);
    assert_null(code_producer_name(PRODUCER_OTHER));
}

TEST(every_prefix_is_refused_or_gives_its_whole_frames_and_says_truncated)
{
    size_t ends[FRAMES];
    AUTO(buffer_free) struct buffer file = recording_of_several_frames(ends);
    for (size_t size = 0; size <= file.size; size++) {
        AUTO_POINTER(report_discard)
        struct report *report = report_from((struct bytes){.data = file.data, .size = size}, NULL, NULL);
        assert_int_equal(!report, size < FILE_HEADER_SIZE);
        if (!report)
            continue;
        assert_int_equal(total_of(report), SAMPLES_PER_FRAME * array_partition(ends, FRAMES, end, *end <= size));
        assert_int_equal(diagnostic_of(report, "truncated") != NULL, size < file.size);
        assert_null(diagnostic_of(report, "damaged"));
    }
}

TEST(a_flipped_bit_loses_only_its_frame_and_says_so)
{
    size_t ends[FRAMES];
    uint64_t seed = 3;
    AUTO(buffer_free) struct buffer file = recording_of_several_frames(ends);
    for (size_t at = 0; at < file.size; at++) {
        uint8_t bit = (uint8_t)(1 << random_below(&seed, 8));
        file.data[at] ^= bit;
        AUTO_POINTER(report_discard) struct report *report = report_from(buffer_bytes(&file), NULL, NULL);
        file.data[at] ^= bit;
        assert_int_equal(!report, at < FILE_HEADER_SIZE);
        if (!report)
            continue;
        size_t hit = array_partition(ends, FRAMES, end, *end <= at);
        assert_non_null(diagnostic_of(report, "damaged"));
        for (size_t frame = 0; frame < FRAMES; frame++)
            assert_int_equal(samples_in(report, (const char[]){(char)('a' + frame), 0}),
                             frame == hit ? 0 : SAMPLES_PER_FRAME);
    }
}

TEST(a_frame_that_is_cut_out_or_repeated_is_noticed)
{
    size_t ends[FRAMES];
    AUTO(buffer_free) struct buffer file = recording_of_several_frames(ends);
    for (size_t resume = 1; resume <= 3; resume += 2) {
        AUTO(buffer_free) struct buffer spliced = {0};
        buffer_add(&spliced, file.data, ends[2]);
        buffer_add(&spliced, file.data + ends[resume], file.size - ends[resume]);
        AUTO_POINTER(report_discard) struct report *report = report_from(buffer_bytes(&spliced), NULL, NULL);
        assert_int_equal(total_of(report), resume == 1 ? TOTAL : TOTAL - SAMPLES_PER_FRAME);
        assert_non_null(diagnostic_of(report, "damaged"));
    }
}

TEST(code_that_compresses_beyond_the_expansion_limit_still_reads_back)
{
    static const uint8_t zeros[1 << 20];
    for (size_t size = 1000; size <= sizeof zeros; size += size / 3) {
        struct draft draft = draft_new(0);
        draft_add_code(&draft, (struct code_record){.name = "m", .pid = 1},
                       (struct bytes){.data = zeros, .size = size});
        AUTO_POINTER(report_discard) struct report *report = report_from_draft(&draft, NULL, NULL);
        assert_int_equal(report->profile->codes.items[0]->bytes.size, size);
    }
}

RUN_TESTS(CASE(random_line_tables_read_back_equal), CASE(producers_are_told_by_the_names_that_recordings_hold),
          CASE(code_that_compresses_beyond_the_expansion_limit_still_reads_back),
          CASE(a_file_is_read_past_junk_of_any_length_and_only_as_far_as_it_went_when_opened),
          CASE(every_record_type_reads_back_equal), CASE(records_of_other_releases_are_read_as_far_as_they_are_known),
          CASE(line_tables_read_back_equal_up_to_the_depth_limit),
          CASE(every_prefix_is_refused_or_gives_its_whole_frames_and_says_truncated),
          CASE(a_flipped_bit_loses_only_its_frame_and_says_so), CASE(a_frame_that_is_cut_out_or_repeated_is_noticed))
