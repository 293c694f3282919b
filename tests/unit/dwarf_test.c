#include "support.h"

#include "capture/dwarf/dwarf_line_program.h"
#include "capture/dwarf/dwarf_package.h"

#include <dwarf.h>

enum { ROUNDS = 300, CODE_START = 0x1000, CODE_END = 0x9000 };

static void add_u64(struct buffer *out, uint64_t value)
{
    buffer_add(out, &value, sizeof value);
}

static void add_signed(struct buffer *out, int64_t value)
{
    for (; value < -64 || value > 63; value >>= 7)
        buffer_add_byte(out, (uint8_t)(value | 0x80));
    buffer_add_byte(out, value & 0x7f);
}

TEST(signed_numbers_of_every_length_are_read_back)
{
    uint64_t seed = 1;
    for (int round = 0; round < 64 * ROUNDS; round++) {
        int64_t value = (int64_t)random_below(&seed, 0) >> round % 64;
        AUTO(buffer_free) struct buffer encoded = {0};
        add_signed(&encoded, value);
        struct cursor cursor = cursor_over(buffer_bytes(&encoded));
        assert_int_equal(dwarf_read_signed(&cursor), value);
        assert_false(cursor.failed || cursor_left(&cursor));
    }
}

static struct address_range random_range(uint64_t *seed)
{
    uint64_t start = random_below(seed, 200);
    return (struct address_range){.start = start, .end = start + 1 + random_below(seed, 1 + random_below(seed, 80))};
}

TEST(search_finds_exactly_the_spans_that_overlap)
{
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO(vector_free) dwarf_spans spans = {0};
        struct address_range wanted = random_range(&seed);
        uint64_t expected = 0, actual = 0;
        for (uint64_t i = random_below(&seed, 64); i; i--) {
            struct address_range range = random_range(&seed);
            vector_push(&spans, {.range = range, .value = UINT64_C(1) << i});
            expected |= range.start < wanted.end && wanted.start < range.end ? UINT64_C(1) << i : 0;
        }
        dwarf_spans_seal(&spans);
        AUTO(vector_free) dwarf_spans found = dwarf_spans_overlapping(&spans, wanted);
        vector_each (span, &found)
            actual += span->value;
        assert_int_equal(actual, expected);
    }
}

/* Appends a sequence of random rows to a program, and returns them. */
static line_sequence add_sequence(struct buffer *program, uint64_t start, uint64_t *seed)
{
    line_sequence rows = {0};
    struct line_row row = {.address = start, .file = 1, .line = 1};
    buffer_add(program, (const uint8_t[]){0, 9, DW_LNE_set_address}, 3);
    add_u64(program, start);
    for (uint64_t left = 1 + random_below(seed, 20); left; left--) {
        uint32_t line = (uint32_t)random_below(seed, 100000);
        buffer_add_byte(program, DW_LNS_advance_line);
        add_signed(program, (int64_t)line - row.line);
        buffer_add_byte(program, DW_LNS_copy);
        row.line = line;
        vector_push(&rows, row);
        uint64_t step = 1 + random_below(seed, 1000);
        buffer_add_byte(program, DW_LNS_advance_pc);
        buffer_add_varint(program, step);
        row.address += step;
    }
    buffer_add(program, (const uint8_t[]){0, 1, DW_LNE_end_sequence}, 3);
    vector_push(&rows, row);
    return rows;
}

TEST(sequences_of_dropped_code_go_and_the_others_stay_apart)
{
    static const char header[] = "\1\1\1\xfb\x0e\x0d\0\1\1\1\1\0\0\0\1\0\0\1src\0\0a.c\0\1\0\0";
    static const uint64_t starts[] = {0, 1, UINT64_MAX, UINT64_MAX - 1, CODE_START, CODE_START, CODE_START + 9};
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO(buffer_free) struct buffer section = {0};
        buffer_add(&section, "size\4", 6);
        buffer_add_u32(&section, sizeof header);
        buffer_add(&section, header, sizeof header);
        AUTO(line_program_free) struct line_program expected = {0}, program = {.build_folder = "/build"};
        for (uint64_t left = random_below(&seed, 8); left; left--) {
            uint64_t start = starts[random_below(&seed, COUNT_OF(starts))];
            vector_push(&expected.sequences, add_sequence(&section, start, &seed));
            if (start - CODE_START > 9)
                vector_free(&expected.sequences.items[--expected.sequences.count]);
        }
        memcpy(section.data, &(uint32_t){(uint32_t)section.size - 4}, 4);
        struct dwarf_faults faults = {0};
        struct dwarf_file file = {.sections.of[SECTION_LINE] = buffer_bytes(&section), .faults = &faults};
        line_program_read(&program, &(struct dwarf_unit){.file = &file}, 0,
                          (struct address_range){.start = CODE_START, .end = CODE_END});
        assert_false(faults.is_damaged);
        assert_int_equal(program.sequences.count, expected.sequences.count);
        for (size_t i = 0; i < program.sequences.count; i++) {
            const line_sequence *read = &program.sequences.items[i], *written = &expected.sequences.items[i];
            assert_int_equal(read->count, written->count);
            assert_memory_equal(read->items, written->items, read->count * sizeof *read->items);
        }
        AUTO(arena_free) struct arena arena = {0};
        assert_string_equal(line_program_path(&program, &arena, 1), "/build/src/a.c");
    }
}

TEST(package_gives_each_unit_its_own_part_despite_collisions)
{
    enum { SLOTS = 16, UNITS = 13 };
    static const uint8_t info[UNITS];
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t ids[UNITS], slot_ids[SLOTS] = {0};
        uint32_t slot_rows[SLOTS] = {0}, offsets[UNITS], sizes[UNITS];
        for (uint32_t unit = 0; unit < UNITS; unit++) {
            uint64_t id = ids[unit] = random_below(&seed, 0), slot = id % SLOTS;
            while (slot_rows[slot])
                slot = (slot + ((id >> 32) % SLOTS | 1)) % SLOTS;
            slot_ids[slot] = id;
            slot_rows[slot] = unit + 1;
            offsets[unit] = unit;
            sizes[unit] = 1;
        }
        AUTO(buffer_free) struct buffer index = {0};
        buffer_add(&index, (const uint32_t[]){5, 1, UNITS, SLOTS}, 16);
        buffer_add(&index, slot_ids, sizeof slot_ids);
        buffer_add(&index, slot_rows, sizeof slot_rows);
        buffer_add_u32(&index, 1);
        buffer_add(&index, offsets, sizeof offsets);
        buffer_add(&index, sizes, sizeof sizes);
        const struct dwarf_sections package = {
            .of = {[SECTION_CU_INDEX] = buffer_bytes(&index), [SECTION_INFO] = {.data = info, .size = UNITS}}};
        for (size_t unit = 0; unit < UNITS; unit++) {
            struct dwarf_sections part = package;
            assert_false(dwarf_package_narrow(&part, ids[unit] ^ UINT64_C(1) << 20));
            assert_true(dwarf_package_narrow(&part, ids[unit]));
            assert_ptr_equal(part.of[SECTION_INFO].data, info + unit);
        }
    }
}

RUN_TESTS(CASE(signed_numbers_of_every_length_are_read_back), CASE(search_finds_exactly_the_spans_that_overlap),
          CASE(sequences_of_dropped_code_go_and_the_others_stay_apart),
          CASE(package_gives_each_unit_its_own_part_despite_collisions))
