/* The input is the memory of a Go program from address 0 on. */
#include "fuzz.h"

#include "capture/go/go_lines.h"
#include "recording/record.h"

static bool read_input(const void *input, uint64_t address, size_t size, struct buffer *out)
{
    struct cursor cursor = cursor_over(*(const struct bytes *)input);
    cursor_take(&cursor, address);
    struct bytes bytes = cursor_take(&cursor, size);
    buffer_add(out, bytes.data, bytes.size);
    return !cursor.failed;
}

static void build_lines(const struct go_table *go, uint64_t tree_base, const struct go_function *function)
{
    AUTO(line_table_free) struct line_table table = {0}, decoded = {0};
    AUTO(buffer_free) struct buffer encoded = {0};
    uint64_t size = MIN(function->end - function->start, CODE_SIZE_LIMIT);
    go_lines_build(go, tree_base, function->start, function->start + size, (struct method_name){.name = function->name},
                   &table);
    line_table_encode(&encoded, &table);
    REQUIRE(line_table_decode(buffer_bytes(&encoded), &decoded));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct bytes input = {.data = data, .size = size};
    const struct go_reader reader = {.read = read_input, .context = &input};
    struct go_module module;
    AUTO(go_table_free) struct go_table table = {0};
    if ((!go_module_find(input, 8, reader, &module) && !go_module_find(input, 4, reader, &module)) ||
        go_table_open(&table, &module, reader) != GO_OPENED)
        return 0;
    uint64_t tree_base = go_lines_find_tree_base(&table);
    struct go_function function;
    for (uint64_t number = 0; number < table.function_count; number++)
        if (go_table_function(&table, number, &function))
            build_lines(&table, tree_base, &function);
    return 0;
}
