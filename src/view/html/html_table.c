#include "view/html/html_table.h"

void html_add_cell(struct json *json, uint64_t value, bool is_first)
{
    char digits[24], *start = digits + sizeof digits;
    do
        *--start = (char)('0' + value % 10);
    while (value /= 10);
    if (!is_first)
        *--start = ',';
    buffer_add(json->out, start, (size_t)(digits + sizeof digits - start));
}

void html_write_column(struct json *json, const char *key, const html_column *column)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < column->count; i++)
        html_add_cell(json, column->items[i], i == 0);
    json_close(json, ']');
}

uint64_t html_table_add_row(struct html_table *to, const uint64_t *values)
{
    for (size_t i = 0; to->names[i]; i++)
        vector_push(&to->columns[i], values[i]);
    return to->columns->count - 1;
}

void html_table_write_members(struct json *json, struct html_table *from)
{
    for (size_t i = 0; from->names[i]; i++) {
        html_write_column(json, from->names[i], &from->columns[i]);
        vector_free(&from->columns[i]);
    }
}

void html_table_write(struct json *json, const char *key, struct html_table *from)
{
    json_open(json, key, '{');
    html_table_write_members(json, from);
    json_close(json, '}');
}
