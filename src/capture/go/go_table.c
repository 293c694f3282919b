#include "capture/go/go_table.h"

#define MAGIC_1_18 UINT32_C(0xfffffff0)
#define MAGIC_1_20 UINT32_C(0xfffffff1)

/* These are the words of the runtime's "moduledata". A slice takes three: its address, length and capacity. */
enum {
    WORD_HEADER = 0,
    WORD_NAMES = 1,
    WORD_FUNCTIONS = 13,
    WORD_FUNCTION_INDEX = 16,
    WORD_END_OF_CODE = 21,
    WORD_TEXT = 22,
    WORD_FIRST_TREE_BASE = 38,
    WORD_COUNT = 50,
};

enum { HEADER_SIZE_LIMIT = 256, TABLE_SIZE_LIMIT = 1 << 30, RUNS_OF_CALLS = 2, DATA_OF_TREE = 3 };

static bool has_shape_of_module(struct bytes words, size_t size)
{
    uint64_t header = bytes_item(words, WORD_HEADER, size), previous = header;
    if (bytes_item(words, WORD_NAMES, size) - header > HEADER_SIZE_LIMIT)
        return false;
    for (uint64_t slice = WORD_NAMES; slice <= WORD_FUNCTIONS; slice += 3) {
        uint64_t address = bytes_item(words, slice, size);
        if (address <= previous || bytes_item(words, slice + 1, size) != bytes_item(words, slice + 2, size))
            return false;
        previous = address;
    }
    return bytes_item(words, WORD_FUNCTION_INDEX, size) == previous;
}

/* Every version's magic number is just below 2^32, and is followed by two zeros. */
static bool has_header_at(struct go_reader reader, uint64_t address)
{
    AUTO(buffer_free) struct buffer start = {0};
    return reader.read(reader.context, address, 6, &start) && bytes_item(buffer_bytes(&start), 0, 6) >> 8 == 0xffffff;
}

bool go_module_find(struct bytes data, size_t word_size, struct go_reader reader, struct go_module *module)
{
    for (size_t at = 0; at + WORD_COUNT * word_size <= data.size; at += word_size) {
        struct bytes words = {.data = data.data + at, .size = WORD_COUNT * word_size};
        uint64_t header = bytes_item(words, WORD_HEADER, word_size);
        if (!has_shape_of_module(words, word_size) || !has_header_at(reader, header))
            continue;
        uint64_t end = bytes_item(words, WORD_FUNCTIONS, word_size) + bytes_item(words, WORD_FUNCTIONS + 1, word_size);
        *module = (struct go_module){.table = header,
                                     .table_size = end - header,
                                     .text = bytes_item(words, WORD_TEXT, word_size),
                                     .text_end = bytes_item(words, WORD_END_OF_CODE, word_size)};
        for (size_t i = 0; i < COUNT_OF(module->tree_bases); i++)
            module->tree_bases[i] = bytes_item(words, WORD_FIRST_TREE_BASE + i, word_size);
        return true;
    }
    return false;
}

static struct cursor cursor_at(struct bytes bytes, uint64_t offset)
{
    struct cursor cursor = cursor_over(bytes);
    cursor_take(&cursor, offset);
    return cursor;
}

static uint64_t start_of(const struct go_table *table, uint64_t number)
{
    return table->module.text + bytes_item(table->functions, 2 * number, 4);
}

enum go_opening go_table_open(struct go_table *table, const struct go_module *module, struct go_reader reader)
{
    *table = (struct go_table){.module = *module, .reader = reader};
    if (module->table_size > TABLE_SIZE_LIMIT ||
        !reader.read(reader.context, module->table, module->table_size, &table->contents))
        return GO_DAMAGED;
    struct cursor header = cursor_over(buffer_bytes(&table->contents));
    uint32_t magic = cursor_u32(&header);
    if (magic != MAGIC_1_18 && magic != MAGIC_1_20)
        return GO_UNKNOWN_VERSION;
    table->has_start_lines = magic == MAGIC_1_20;
    cursor_u16(&header);
    table->instruction_size = cursor_u8(&header);
    size_t word_size = cursor_u8(&header) == 4 ? 4 : 8;
    uint64_t count = cursor_uint(&header, word_size);
    cursor_take(&header, 2 * word_size);
    struct bytes *const parts[] = {&table->names, &table->units, &table->files, &table->runs, &table->functions};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct cursor part = cursor_at(buffer_bytes(&table->contents), cursor_uint(&header, word_size));
        *parts[i] = cursor_rest(&part);
    }
    /* An external linker may move parts of very large code apart, and then the offsets do not hold. */
    if (header.failed || count >= table->functions.size / 8 || start_of(table, count) != module->text_end)
        return GO_DAMAGED;
    table->function_count = count;
    return GO_OPENED;
}

void go_table_free(struct go_table *table)
{
    buffer_free(&table->contents);
}

static const char *string_at(struct bytes strings, uint64_t offset)
{
    struct cursor cursor = cursor_at(strings, offset);
    const char *text = cursor_string(&cursor);
    return *text ? text : NULL;
}

const char *go_table_name(const struct go_table *table, uint32_t offset)
{
    return offset && bytes_item(table->names, offset - 1, 1) ? NULL : string_at(table->names, offset);
}

const char *go_table_file(const struct go_table *table, const struct go_function *function, int32_t file)
{
    struct cursor slot = cursor_at(table->units, 4 * ((uint64_t)function->unit + (uint32_t)file));
    uint32_t offset = cursor_u32(&slot);
    return slot.failed ? NULL : string_at(table->files, offset);
}

struct go_runs go_runs_start(const struct go_table *table, uint32_t runs)
{
    struct go_runs start = {
        .cursor = cursor_at(table->runs, runs), .instruction_size = table->instruction_size, .value = -1};
    start.cursor.failed |= !runs;
    return start;
}

bool go_runs_next(struct go_runs *runs)
{
    int64_t change = cursor_signed(&runs->cursor);
    runs->cursor.failed |= !change && runs->end;
    uint64_t length = (uint32_t)cursor_varint(&runs->cursor);
    if (runs->cursor.failed)
        return false;
    runs->value = (int32_t)((uint32_t)runs->value + (uint32_t)change);
    runs->end += length * runs->instruction_size;
    return true;
}

bool go_table_function(const struct go_table *table, uint64_t number, struct go_function *function)
{
    struct cursor record = cursor_at(table->functions, bytes_item(table->functions, 2 * number + 1, 4));
    *function = (struct go_function){.start = start_of(table, number), .end = start_of(table, number + 1)};
    uint64_t start = table->module.text + cursor_u32(&record);
    function->name = go_table_name(table, cursor_u32(&record));
    cursor_take(&record, 8);
    struct go_runs stack_depth = go_runs_start(table, cursor_u32(&record));
    function->file_runs = cursor_u32(&record);
    function->line_runs = cursor_u32(&record);
    uint64_t runs_count = cursor_u32(&record);
    function->unit = cursor_u32(&record);
    cursor_take(&record, table->has_start_lines ? 7 : 3);
    uint64_t data_count = cursor_u8(&record);
    struct bytes runs = cursor_take(&record, 4 * runs_count), data = cursor_take(&record, 4 * data_count);
    function->tree = (uint32_t)bytes_item(data, DATA_OF_TREE, 4);
    if (data_count > DATA_OF_TREE && function->tree != UINT32_MAX)
        function->call_runs = (uint32_t)bytes_item(runs, RUNS_OF_CALLS, 4);
    if (record.failed || start != function->start || function->end <= start || !function->name)
        return false;
    /* Padding, or code that is not Go's, may lie before the next function. The depth of the stack covers none of it. */
    while (stack_depth.end < function->end - start && go_runs_next(&stack_depth)) {
    }
    if (stack_depth.end)
        function->end = MIN(function->end, start + stack_depth.end);
    return true;
}

uint64_t go_table_number_at(const struct go_table *table, uint64_t address)
{
    uint64_t low = 0;
    for (uint64_t high = table->function_count; high - low > 1;) {
        uint64_t middle = low + (high - low) / 2;
        *(start_of(table, middle) <= address ? &low : &high) = middle;
    }
    return low;
}
