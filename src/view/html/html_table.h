/* A table of numbers that the page gets as one array for each column, which packs better than rows would. */
#pragma once

#include "base/vector.h"
#include "view/common/json_writer.h"

enum { HTML_COLUMN_LIMIT = 8 };

typedef VECTOR(uint64_t) html_column;

/* Start with all zeros but for the names of the columns. */
struct html_table {
    const char *names[HTML_COLUMN_LIMIT + 1];
    html_column columns[HTML_COLUMN_LIMIT];
};

/* Adds a row, and returns its index. */
#define html_table_add(table, ...) html_table_add_row(table, (const uint64_t[HTML_COLUMN_LIMIT]){__VA_ARGS__})
uint64_t html_table_add_row(struct html_table *to, const uint64_t *values);

/* Appends a number to the array that is open. */
void html_add_cell(struct json *json, uint64_t value, bool is_first);

void html_write_column(struct json *json, const char *key, const html_column *column);

/* These two free the columns. The first writes them as members of the object that is open. */
void html_table_write_members(struct json *json, struct html_table *from);
void html_table_write(struct json *json, const char *key, struct html_table *from);
