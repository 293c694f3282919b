#include "formats/jitdump_reader.h"
#include "recording/line_table.h"
#include "support.h"

#include <stdio.h>
#include <zlib.h>

#define SAMPLES "../shared/samples/jitdump/"
#define V8 UINT32_C(0xDEADBEEF)

enum { PID = 77, ADDRESS = 0x7000, LOAD = 0, MOVE = 1, DEBUG_INFO = 2, UNWINDING = 4 };

static void add_u64(struct buffer *out, uint64_t value)
{
    buffer_add(out, &value, sizeof value);
}

static struct buffer dump_new(uint32_t padding)
{
    const uint32_t header[10] = {0x4A695444, 1, sizeof header, 62, padding, PID};
    struct buffer file = {0};
    buffer_add(&file, header, sizeof header);
    return file;
}

/* Frees the body. */
static void add_record(struct buffer *file, uint32_t type, struct buffer *body)
{
    buffer_add_u32(file, type);
    buffer_add_u32(file, (uint32_t)body->size + 16);
    add_u64(file, 1000 + file->size);
    buffer_add(file, body->data, body->size);
    buffer_free(body);
}

static struct buffer body_of(const uint64_t *fields, size_t size)
{
    struct buffer body = {0};
    buffer_add(&body, fields, size);
    return body;
}

static void add_load(struct buffer *file, const char *name, uint64_t size)
{
    const uint64_t fields[] = {PID, ADDRESS, ADDRESS, size, 0};
    struct buffer body = body_of(fields, sizeof fields);
    buffer_add_string(&body, name);
    for (uint64_t i = 0; i < size; i++)
        buffer_add_byte(&body, (uint8_t)(i + 1));
    add_record(file, LOAD, &body);
}

struct position {
    int64_t offset;
    uint32_t line;
    struct bytes file;
};

static void add_lines(struct buffer *file, const struct position *positions, size_t count)
{
    const uint64_t fields[] = {ADDRESS, count};
    struct buffer body = body_of(fields, sizeof fields);
    for (size_t i = 0; i < count; i++) {
        add_u64(&body, (uint64_t)(ADDRESS + positions[i].offset));
        add_u64(&body, positions[i].line);
        buffer_add(&body, positions[i].file.data, positions[i].file.size);
        buffer_add_byte(&body, 0);
    }
    add_record(file, DEBUG_INFO, &body);
}

struct outcome {
    enum jitdump_status status;
    size_t used, loads, with_lines;
    char last_name[64];
    char lines[256]; /* Of the last load, as "OFFSET=FILE:LINE ". */
};

static void describe_lines(const struct code_load *load, struct outcome *outcome)
{
    AUTO(line_table_free) struct line_table lines = {0};
    AUTO(buffer_free) struct buffer text = {0};
    assert_true(!load->lines.size || line_table_decode(load->lines, &lines));
    vector_each (range, &lines.ranges) {
        assert_true(range->offset < load->code.size);
        const struct line_frame *frame = range->frame == NO_FRAME ? NULL : &lines.frames.items[range->frame];
        buffer_printf(&text, "%u=%s:%u ", range->offset, frame ? lines.methods.items[frame->method].file : "",
                      frame ? frame->line : 0);
    }
    snprintf(outcome->lines, sizeof outcome->lines, "%s", buffer_text(&text));
}

/* The input is copied, so that the sanitizers see a read past its end. */
static struct outcome parse(struct bytes file)
{
    AUTO_FREE uint8_t *copy = memory_copy(file.data, file.size);
    AUTO(jitdump_free) struct jitdump dump = {0};
    struct outcome outcome = {0};
    struct jitdump_entry entry;
    while ((outcome.status =
                jitdump_parse(&dump, (struct bytes){.data = copy + outcome.used, .size = file.size - outcome.used},
                              &entry)) == JITDUMP_PARSED) {
        assert_in_range(entry.size, 16, file.size - outcome.used);
        outcome.used += entry.size;
        if (entry.kind != JITDUMP_LOAD)
            continue;
        assert_true(!entry.load.bytes.size || entry.load.bytes.size == entry.load.code.size);
        outcome.loads++;
        outcome.with_lines += entry.load.lines.size > 0;
        snprintf(outcome.last_name, sizeof outcome.last_name, "%s", entry.load.code.name);
        describe_lines(&entry.load, &outcome);
    }
    assert_true(outcome.status != JITDUMP_CORRUPT || dump.problem);
    return outcome;
}

static void assert_lines(uint32_t writer, const char *name, const struct position *positions, size_t count,
                         const char *expected)
{
    AUTO(buffer_free) struct buffer file = dump_new(writer);
    add_lines(&file, positions, count);
    add_load(&file, name, 200);
    assert_string_equal(parse(buffer_bytes(&file)).lines, expected);
}

TEST(a_load_gives_its_address_time_name_and_bytes)
{
    AUTO(buffer_free) struct buffer file = dump_new(0);
    size_t start = file.size;
    add_load(&file, "odd", 3);
    AUTO(jitdump_free) struct jitdump dump = {0};
    struct jitdump_entry entry;
    assert_int_equal(jitdump_parse(&dump, buffer_bytes(&file), &entry), JITDUMP_PARSED);
    struct bytes rest = {.data = file.data + start, .size = file.size - start};
    uint64_t time = jitdump_next_time(&dump, rest);
    assert_int_equal(jitdump_parse(&dump, rest, &entry), JITDUMP_PARSED);
    assert_int_equal(entry.load.code.address, ADDRESS);
    assert_int_equal(entry.load.code.time, 1000 + start + 8);
    assert_int_equal(time, entry.time);
    assert_int_equal(entry.pid, PID);
    assert_string_equal(entry.load.code.name, "odd");
    assert_true(bytes_equal(entry.load.bytes, BYTES("\1\2\3")));
}

TEST(other_records_empty_code_a_second_header_and_trailing_zeros_are_passed_over)
{
    AUTO(buffer_free) struct buffer file = dump_new(0), again = dump_new(0);
    add_record(&file, UNWINDING, &(struct buffer){0});
    add_load(&file, "empty", 0);
    buffer_add(&file, again.data, again.size);
    add_load(&file, "real", 5);
    buffer_add(&file, (uint8_t[100]){0}, 100);
    struct outcome outcome = parse(buffer_bytes(&file));
    assert_int_equal(outcome.status, JITDUMP_END);
    assert_int_equal(outcome.loads, 1);
    assert_string_equal(outcome.last_name, "real");
}

TEST(lines_are_sorted_and_may_start_before_the_function)
{
    const struct position positions[] = {{.offset = 90, .line = 7, .file = BYTES("b.erl")},
                                         {.offset = -8, .line = 5, .file = BYTES("a.erl")},
                                         {.offset = 100, .line = 8, .file = BYTES("\xff")},
                                         {.offset = 150, .line = 0},
                                         {.offset = 200, .line = 9, .file = BYTES("past")}};
    assert_lines(0, "f", positions, COUNT_OF(positions), "0=a.erl:5 90=b.erl:7 100=a.erl:8 150=:0 ");
}

TEST(the_elf_header_is_taken_off_only_where_it_was_added)
{
    const struct position llvm[] = {{.offset = 0x40, .line = 1, .file = BYTES("a")},
                                    {.offset = 0x50, .line = 2, .file = BYTES("a")}},
                          late[] = {{.offset = 0x50, .line = 2, .file = BYTES("a")}};
    assert_lines(0, "f", llvm, COUNT_OF(llvm), "0=a:1 16=a:2 ");
    assert_lines(0, "f", late, COUNT_OF(late), "80=a:2 ");
    assert_lines(V8, "f", late, COUNT_OF(late), "16=a:2 ");
}

TEST(a_file_name_that_v8_spoilt_is_taken_from_the_functions_name)
{
    const struct bytes own = BYTES("\x1d\xb7\0\0\0\0app.js"),
                       other = BYTES("\x1d\xb7\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0.js");
    const struct position positions[] = {{.offset = 0x40, .line = 1, .file = own},
                                         {.offset = 0x48, .line = 2, .file = other},
                                         {.offset = 0x50, .line = 3, .file = own}};
    const char *expected = "0=/a b/capp.js:1 8=:2 16=/a b/capp.js:3 ";
    assert_lines(V8, "JS:*get x /a b/capp.js:1:9", positions, COUNT_OF(positions), expected);
    assert_lines(V8, "LazyCompile:*f /a b/capp.js:1", positions, COUNT_OF(positions), expected);
}

enum { ASSORTED_LOADS = 6 };

static struct buffer assorted_dump(uint32_t writer, size_t ends[ASSORTED_LOADS])
{
    struct buffer file = dump_new(writer);
    for (size_t i = 0; i < ASSORTED_LOADS; i++) {
        const struct position positions[] = {{.offset = 0x40, .line = 1, .file = BYTES("a.js")},
                                             {.offset = 0x44, .line = 2, .file = BYTES("\xff")}};
        const uint64_t move[] = {PID, 0, ADDRESS, ADDRESS + 0x1000, 9, 0};
        add_lines(&file, positions, COUNT_OF(positions));
        add_load(&file, "f a.js:1", 9 + i);
        ends[i] = file.size;
        struct buffer body = body_of(move, sizeof move);
        add_record(&file, MOVE, &body);
    }
    return file;
}

static size_t loads_before(const size_t ends[ASSORTED_LOADS], size_t offset)
{
    return array_partition(ends, ASSORTED_LOADS, end, *end <= offset);
}

TEST(a_file_cut_anywhere_gives_the_loads_before_the_cut)
{
    size_t ends[ASSORTED_LOADS];
    AUTO(buffer_free) struct buffer file = assorted_dump(0, ends);
    for (size_t size = 1; size <= file.size; size++) {
        struct outcome outcome = parse((struct bytes){.data = file.data, .size = size});
        assert_int_equal(outcome.loads, loads_before(ends, size));
        assert_int_equal(outcome.status, outcome.used == size ? JITDUMP_END : JITDUMP_INCOMPLETE);
    }
}

TEST(random_damage_keeps_the_loads_before_it_and_the_last_can_be_found_again)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        size_t ends[ASSORTED_LOADS];
        AUTO(buffer_free) struct buffer file = assorted_dump(round % 2 ? V8 : 0, ends);
        size_t at = random_below(&seed, ends[ASSORTED_LOADS - 2] - 8);
        for (size_t i = random_below(&seed, 8) + 1; i--;)
            file.data[at + i] = (uint8_t)(random_below(&seed, 3) ? random_below(&seed, 256) : 0);
        assert_true(parse(buffer_bytes(&file)).loads >= loads_before(ends, at));

        size_t skip, found = 0;
        for (at += 8; jitdump_find_load(&(struct jitdump){.pid = PID},
                                        (struct bytes){.data = file.data + at, .size = file.size - at}, &skip);
             at += skip + 1)
            found = at + skip;
        assert_int_equal(found + 56 + sizeof "f a.js:1" + 9 + ASSORTED_LOADS - 1, ends[ASSORTED_LOADS - 1]);
    }
}

TEST(a_load_whose_size_is_wild_is_corrupt_and_not_waited_for)
{
    AUTO(buffer_free) struct buffer file = dump_new(0);
    size_t start = file.size;
    add_load(&file, "f", 5);
    file.data[start + 6] = 0x80;
    assert_int_equal(parse(buffer_bytes(&file)).status, JITDUMP_CORRUPT);
}

TEST(other_files_are_refused)
{
    assert_int_equal(parse(BYTES("7f00 10 a perf map\n")).status, JITDUMP_CORRUPT);
    AUTO(jitdump_free) struct jitdump dump = {0};
    assert_int_equal(jitdump_parse(&dump, BYTES("JiTD\0\0\0\1"), &(struct jitdump_entry){0}), JITDUMP_CORRUPT);
    assert_contains(dump.problem, "big-endian");
}

TEST(a_jitdump_is_told_by_its_name)
{
    assert_int_equal(jitdump_pid_in_path("/a/jit-12.dump"), 12);
    assert_int_equal(jitdump_pid_in_path("jit-12-13-99.dump"), 12);
    const char *const others[] = {"/jit-12.dump/lib.so", "/jit-.dump", "/jit--1.dump", "/jit-12.dumps",
                                  "/libjit-1.dump"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(jitdump_pid_in_path(others[i]), 0);
}

static struct outcome parse_sample(const char *path)
{
    gzFile sample = gzopen(path, "rb");
    if (!sample)
        SKIP("the public samples are not in ../shared/samples");
    AUTO(buffer_free) struct buffer file = {0};
    for (int got; (got = gzread(sample, buffer_reserve(&file, 1 << 16), 1 << 16)) > 0;)
        file.size += (size_t)got;
    gzclose(sample);
    return parse(buffer_bytes(&file));
}

TEST(julias_sample_parses)
{
    struct outcome outcome = parse_sample(SAMPLES "jit-simple-julia.dump");
    assert_int_equal(outcome.status, JITDUMP_END);
    assert_int_equal(outcome.loads, 13);
    assert_int_equal(outcome.with_lines, 8);
    assert_string_equal(outcome.last_name, "japi1_top-level scope_8");
    assert_contains(outcome.lines, "main.jl:15 128=./libc.jl:249 ");
}

TEST(dotnets_torn_sample_parses_up_to_the_tear)
{
    struct outcome outcome = parse_sample(SAMPLES "jit-dotnet-partial.dump.gz");
    assert_int_equal(outcome.status, JITDUMP_INCOMPLETE);
    assert_int_equal(outcome.loads, 8424);
}

/* A file of which only the first `size` bytes are written yet. It gives no more bytes than it is asked for. */
struct growing_file {
    const uint8_t *data;
    size_t size;
    uint64_t horizon;
    struct jitdump_reader reader;
    size_t loads, damages;
    uint64_t damage_offset;
};

static struct bytes written_bytes_at(void *context, uint64_t offset, size_t size)
{
    const struct growing_file *file = context;
    assert_true(offset <= file->size);
    return (struct bytes){.data = file->data + offset, .size = MIN(size, file->size - offset)};
}

static bool is_past_horizon(void *context, uint64_t time)
{
    const struct growing_file *file = context;
    return file->horizon && time > file->horizon;
}

static enum jitdump_status read_on(struct growing_file *file)
{
    const struct jitdump_input input = {.bytes_at = written_bytes_at, .must_wait = is_past_horizon, .context = file};
    for (;;) {
        struct jitdump_entry entry;
        enum jitdump_status status = jitdump_reader_next(&file->reader, &input, &entry);
        if (status == JITDUMP_END || status == JITDUMP_INCOMPLETE)
            return status;
        file->loads += status == JITDUMP_PARSED && entry.kind == JITDUMP_LOAD;
        file->damages += status == JITDUMP_CORRUPT;
        file->damage_offset = status == JITDUMP_CORRUPT ? file->reader.entry_offset : file->damage_offset;
    }
}

TEST(the_reader_finds_every_load_between_junk_however_the_file_grows)
{
    enum { LOADS = 12 };
    for (uint64_t round = 0, seed = 5; round < 60; round++) {
        AUTO(buffer_free) struct buffer whole = dump_new(0);
        size_t first_junk = 0;
        for (int i = 0; i < LOADS; i++) {
            if (random_below(&seed, 4) == 0) {
                first_junk = first_junk ? first_junk : whole.size;
                for (uint64_t left = 16 + random_below(&seed, 10000); left; left--)
                    buffer_add_byte(&whole, 0xee);
            }
            add_load(&whole, "f", 1 + random_below(&seed, 20000));
        }
        struct growing_file file = {.data = whole.data};
        enum jitdump_status status = JITDUMP_INCOMPLETE;
        while (file.size < whole.size) {
            size_t step = 1 + random_below(&seed, round % 2 ? 100 : whole.size);
            file.size = MIN(file.size + step, whole.size);
            status = read_on(&file);
        }
        assert_int_equal(status, JITDUMP_END);
        assert_int_equal(file.loads, LOADS);
        assert_int_equal(file.damages, first_junk != 0);
        assert_int_equal(file.damage_offset, first_junk);
        jitdump_reader_free(&file.reader);
    }
}

TEST(the_reader_leaves_a_record_that_must_wait_or_is_unfinished_for_later)
{
    AUTO(buffer_free) struct buffer whole = dump_new(0);
    add_load(&whole, "early", 8);
    size_t second = whole.size;
    add_load(&whole, "late", 8);
    struct growing_file file = {.data = whole.data, .size = whole.size - 1, .horizon = 1000 + second};
    assert_int_equal(read_on(&file), JITDUMP_END);
    file.horizon = 0;
    assert_int_equal(read_on(&file), JITDUMP_INCOMPLETE);
    assert_true(file.loads == 1 && file.reader.entry_offset == second);
    file.size++;
    assert_int_equal(read_on(&file), JITDUMP_END);
    assert_int_equal(file.loads, 2);
    jitdump_reader_free(&file.reader);
}

TEST(the_reader_takes_a_short_run_of_zeros_for_damage_once_data_follows_it)
{
    static const uint8_t zeros[20000];
    AUTO(buffer_free) struct buffer whole = dump_new(0);
    buffer_add(&whole, zeros, sizeof zeros);
    size_t end_of_zeros = whole.size;
    add_load(&whole, "f", 8);
    struct growing_file file = {.data = whole.data, .size = end_of_zeros};
    assert_int_equal(read_on(&file), JITDUMP_END);
    assert_int_equal(file.damages, 0);
    file.size = whole.size;
    read_on(&file);
    assert_true(file.damages == 1 && file.loads == 1);
    jitdump_reader_free(&file.reader);
}

TEST(the_reader_gives_nothing_from_a_file_with_a_damaged_header)
{
    AUTO(buffer_free) struct buffer whole = dump_new(0);
    add_load(&whole, "f", 8);
    whole.data[0] ^= 1;
    struct growing_file file = {.data = whole.data, .size = whole.size};
    assert_int_equal(read_on(&file), JITDUMP_END);
    assert_true(file.damages == 1 && file.loads == 0);
    jitdump_reader_free(&file.reader);
}

RUN_TESTS(CASE(the_reader_finds_every_load_between_junk_however_the_file_grows),
          CASE(the_reader_leaves_a_record_that_must_wait_or_is_unfinished_for_later),
          CASE(the_reader_takes_a_short_run_of_zeros_for_damage_once_data_follows_it),
          CASE(the_reader_gives_nothing_from_a_file_with_a_damaged_header),
          CASE(a_load_gives_its_address_time_name_and_bytes),
          CASE(other_records_empty_code_a_second_header_and_trailing_zeros_are_passed_over),
          CASE(lines_are_sorted_and_may_start_before_the_function),
          CASE(the_elf_header_is_taken_off_only_where_it_was_added),
          CASE(a_file_name_that_v8_spoilt_is_taken_from_the_functions_name),
          CASE(a_file_cut_anywhere_gives_the_loads_before_the_cut),
          CASE(random_damage_keeps_the_loads_before_it_and_the_last_can_be_found_again),
          CASE(a_load_whose_size_is_wild_is_corrupt_and_not_waited_for), CASE(other_files_are_refused),
          CASE(a_jitdump_is_told_by_its_name), CASE(julias_sample_parses),
          CASE(dotnets_torn_sample_parses_up_to_the_tear))
